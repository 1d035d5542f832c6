import { type MessagePart, textOf } from '../core/model.js';
import { isJson } from '../core/text.js';
import type { Turn } from './dialogue.js';
import { clip } from './template.js';

const keptTurns = 4;
const stubChars = 480;
/** About what a screenshot costs. */
const imageChars = 4000;

export function sizeOf({ text, parts = [] }: Turn): number {
  const images = parts
    .flatMap((part) => (part.type === 'tool-result' ? part.content : []))
    .filter(({ type }) => type === 'image');
  return text.length + textOf({ content: parts }).length + images.length * imageChars;
}

/**
 * Cuts the oldest calls and results down to stubs once the history passes `mostChars`, until it takes half of that.
 * Between two such cuts the history only grows at its end, so a provider's prompt cache serves it. True if it cut.
 */
export function compact(turns: Turn[], mostChars: number): boolean {
  let size = turns.reduce((sum, turn) => sum + sizeOf(turn), 0);
  const before = size;
  if (size <= mostChars) return false;
  for (const [at, turn] of turns.slice(0, -keptTurns).entries()) {
    if (size <= mostChars / 2) break;
    if (turn.compacted) continue;
    const short = shortTurn(turn, stubChars);
    size -= sizeOf(turn) - sizeOf(short);
    turns[at] = { ...short, compacted: true };
  }
  return size < before;
}

export function shortTurn(turn: Turn, maxChars: number): Turn {
  const shorten = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? clip(value, maxChars) : value;
  const parts = turn.parts?.map((part): MessagePart => {
    if (part.type === 'tool-result')
      return { ...part, content: [{ type: 'text', text: clip(textOf(part), maxChars) }] };
    if (part.type !== 'tool-call') return part;
    return { ...part, arguments: isJson(part.arguments) ? JSON.stringify(JSON.parse(part.arguments, shorten)) : '{}' };
  });
  return { ...turn, text: clip(turn.text, maxChars), parts };
}
