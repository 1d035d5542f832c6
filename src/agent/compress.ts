import type { Dialogue } from './dialogue.js';
import { visibleText } from './reply/markers.js';
import { clip, render } from './template.js';

/**
 * Has the model shorten one note of long-term memory, piece by piece. The keys name the note and not the step,
 * so every later step that needs the same note shortened finds it recorded.
 */
export async function compressNote(dialogue: Dialogue, name: string, note: string): Promise<string> {
  const { effects, assistant, phrases, signal } = dialogue;
  const { window, outputLimit } = effects.profile(assistant.id);
  // Half a token a character leaves room for the instruction and the reply in any script.
  const pieceChars = Math.floor(window / 2);
  const pieces = Math.ceil(note.length / pieceChars);
  const share = Math.floor(Math.min(note.length / 2, window / 2) / pieces);
  const summaries: string[] = [];
  for (let index = 0; index < pieces; index++) {
    const piece = note.slice(index * pieceChars, (index + 1) * pieceChars);
    const words = String(Math.max(10, Math.floor(share / 7)));
    const content = render(phrases.compress, { ...dialogue.memory.fixed, note: piece, words });
    const maxTokens = Math.min(outputLimit, Math.floor(window / 4));
    const request = { messages: [{ role: 'user' as const, content }], temperature: 0, maxTokens };
    const reply = await effects.ask(`memory/${name}/piece.${index}`, assistant, request, { signal });
    summaries.push(clip(visibleText(reply.text).trim() || piece, share));
  }
  const summary = summaries.join('\n');
  await effects.emit({
    type: 'memory.compressed',
    key: `memory/${name}`,
    note: name,
    fromChars: note.length,
    toChars: summary.length,
  });
  return summary;
}
