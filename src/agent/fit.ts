import { SurefootError } from '../core/error.js';
import { type Message, type ToolSpec, textOf } from '../core/model.js';
import { imageParts, specsOf } from './act.js';
import { excerptView, outlineView } from './code-view.js';
import { shortTurn, sizeOf } from './compact.js';
import { type Dialogue, type Party, type Role, type Turn, toolsOf } from './dialogue.js';
import { type Draft, messagesFor } from './inception.js';
import { visibleText } from './reply/markers.js';
import { clip, render, variablesOf } from './template.js';

/** Covers a prefill and what a server's chat template adds beyond our count. */
const margin = 48;
const leastReply = 128;

interface Fitted {
  messages: Message[];
  tools: ToolSpec[] | undefined;
  /** What the window leaves for the reply. */
  room: number;
  /** The files that the prompt does not show in full. */
  unseen: Set<string>;
}

/** Counts the prompt, and shortens it until it leaves room for the reply. The requirement is never shortened. */
export async function fit(dialogue: Dialogue, party: Party, role: Role, key: string, turns: Turn[]): Promise<Fitted> {
  const { effects, memory } = dialogue;
  const { window, outputLimit } = effects.profile(role.id);
  const offered = party === 'assistant' ? specsOf(toolsOf(dialogue)) : [];
  const tools = offered.length > 0 ? offered : undefined;
  const budget = window - margin - Math.min(dialogue.replyTokens, outputLimit, Math.floor(window * 0.4));
  const draft: Draft = {
    notes: { ...memory.notes },
    reports: { ...memory.reports },
    views: new Map(),
    turns: [...turns],
    images: party === 'assistant' ? await imageParts(dialogue, dialogue.images ?? []) : [],
    experience: (await dialogue.example?.(dialogue, party, role, key)) ?? '',
  };
  const steps = reductions(dialogue, draft);
  const applied = new Set<string>();

  let messages = messagesFor(dialogue, party, draft);
  let promptTokens = await effects.count(role.id, messages, tools);
  let exhausted = false;
  while (promptTokens > budget && !exhausted) {
    // Counting may be a request to a server, so shorten by characters first and count again only then.
    const targetChars = (charsOf(messages) * budget) / promptTokens;
    do {
      const step = await steps.next();
      if (step.done) exhausted = true;
      else applied.add(step.value);
      messages = messagesFor(dialogue, party, draft);
    } while (!exhausted && charsOf(messages) > targetChars);
    promptTokens = await effects.count(role.id, messages, tools);
  }

  const room = window - margin - promptTokens;
  if (room < Math.min(leastReply, outputLimit)) {
    const message = `The shortest prompt for ${dialogue.key} takes ${promptTokens} tokens, and the model's window is ${window}.`;
    throw new SurefootError('overflow', message, { hint: 'Use a larger --window, or a model that has one.' });
  }
  if (applied.size > 0) {
    await effects.emit({ type: 'context.fitted', key, window, promptTokens, reductions: [...applied] });
  }
  return { messages, tools, room, unseen: new Set(draft.views.keys()) };
}

function charsOf(messages: Message[]): number {
  return messages.reduce((sum, message) => sum + textOf(message).length, 0);
}

const shortText = 1200;
const shortestText = 300;
const fewestLines = 8;

/** Shortens the draft one step at a time, the cheapest loss first, and says what each step did. */
export async function* reductions(dialogue: Dialogue, draft: Draft): AsyncGenerator<string> {
  const { files, readsAll } = dialogue.memory;
  const used = variablesOf([dialogue.prompt, dialogue.phrases.inception, dialogue.phrases.opening].join('\n'));
  const [first, ...focused] = used.has('code') ? focusOf(dialogue, draft) : [];
  const inFocus = new Set([first, ...focused].map((place) => place?.path));
  const others = used.has('code') ? [...files.keys()].filter((path) => !inFocus.has(path)) : [];
  others.sort((a, b) => (files.get(b)?.length ?? 0) - (files.get(a)?.length ?? 0));
  const lesser = focused.map((place) => place.path).reverse();

  if (draft.experience) {
    draft.experience = '';
    yield 'left out the worked example';
  }
  while (draft.turns.length > 2) {
    draft.turns.splice(0, 2);
    yield 'left out an earlier round of the dialogue';
  }
  yield* clipTurns(draft, shortText);
  yield* outline(dialogue, draft, others);
  yield* clipReports(draft, used, shortText * 2);
  if (!readsAll) yield* outline(dialogue, draft, lesser);
  for (const [name, note] of Object.entries(draft.notes)) {
    if (note.length <= shortText || !(used.has(name) || used.has('memory'))) continue;
    draft.notes[name] = await compressNote(dialogue, name, note);
    yield `compressed the note "${name}"`;
  }
  yield* nameOnly(draft, others);
  if (readsAll) yield* outline(dialogue, draft, lesser);
  yield* nameOnly(draft, lesser);
  yield* clipReports(draft, used, shortText);
  if (first) {
    const text = files.get(first.path) ?? '';
    for (let lines = text.split('\n').length; lines > fewestLines; ) {
      lines = Math.floor(lines * 0.8);
      draft.views.set(first.path, excerptView(text, first.line ?? 1, lines));
      yield `${first.path}: an excerpt only`;
    }
    draft.views.set(first.path, { show: 'name' });
    yield `${first.path}: name only`;
  }
  yield* clipTurns(draft, shortestText);
  yield* clipReports(draft, used, shortestText);
  for (const [name, note] of Object.entries(draft.notes)) draft.notes[name] = clip(note, shortestText);
  yield 'cut the notes short';
}

/** A file that the last exchange names comes first: that is how a party gets to see one that was left out. */
function focusOf({ memory }: Dialogue, draft: Draft): Dialogue['memory']['focus'] {
  const named = [...draft.turns.slice(-2)].reverse().flatMap((turn) => {
    const words = new Set(turn.text.match(/[\w./-]*\w/g));
    return [...memory.files.keys()].filter((path) => words.has(path));
  });
  const paths = new Set([...named, ...memory.focus.map((place) => place.path)]);
  return [...paths]
    .filter((path) => memory.files.has(path))
    .map((path) => memory.focus.find((place) => place.path === path) ?? { path });
}

async function* outline({ memory }: Dialogue, draft: Draft, paths: string[]): AsyncGenerator<string> {
  for (const path of paths) {
    draft.views.set(path, await outlineView(path, memory.files.get(path) ?? ''));
    yield `${path}: interface only`;
  }
}

function* nameOnly(draft: Draft, paths: string[]): Generator<string> {
  for (const path of paths) {
    draft.views.set(path, { show: 'name' });
    yield `${path}: name only`;
  }
}

function* clipTurns(draft: Draft, maxChars: number): Generator<string> {
  if (draft.turns.every((turn) => sizeOf(turn) <= maxChars)) return;
  draft.turns = draft.turns.map((turn) => shortTurn(turn, maxChars));
  yield 'shortened the last round of the dialogue';
}

function* clipReports(draft: Draft, used: Set<string>, maxChars: number): Generator<string> {
  for (const [name, report] of Object.entries(draft.reports)) {
    if (!used.has(name) || report.length <= maxChars) continue;
    draft.reports[name] = clip(report, maxChars);
    yield `shortened the ${name}`;
  }
}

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
