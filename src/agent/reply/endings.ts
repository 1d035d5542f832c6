import { placeBlocks } from './attribution.js';
import { readBlocks } from './blocks.js';
import { indentOf, visibleLines, withoutMargins } from './lines.js';

/** Only this much of the end is read, so the cost of a call does not grow with the reply. */
const tailLength = 8000;
const cellValue = /^(?:none|null|true|false|empty|wall|td|tr|div|class|cell|square)$/i;

/** How far a repetition must run to be a loop. Data and drawings repeat honestly for longer than sentences do. */
function loopLength(unit: string): number {
  if (unit.length > 200 && /\p{L} \p{L}/u.test(unit)) return unit.length * 4;
  // The unit can start in the middle of a word, so the words are taken from the middle of three rounds.
  const words = unit.repeat(3).match(/\p{L}{2,}/gu) ?? [];
  const inner = words.length > 2 ? words.slice(1, -1) : words;
  if (inner.some((word) => !cellValue.test(word))) return Math.max(600, unit.length * 8);
  return unit.includes('\n') && unit.trim() !== '' ? Math.min(tailLength, Math.max(2000, unit.length * 64)) : 1000;
}

/** The length of the unit that the text ends by repeating without end, or 0. */
function loopPeriod(text: string): number {
  const size = Math.min(text.length, tailLength);
  const last = text.length - 1;
  // The prefix function of the reversed tail gives the shortest period of every suffix in one pass.
  const borders = new Uint16Array(size);
  let judged = 0;
  let needed = 0;
  for (let at = 1, border = 0; at < size; at++) {
    const code = text.charCodeAt(last - at);
    while (border > 0 && code !== text.charCodeAt(last - border)) border = borders[border - 1] ?? 0;
    if (code === text.charCodeAt(last - border)) border++;
    borders[at] = border;
    const period = at + 1 - border;
    if (at + 1 < period * 4) continue;
    if (period !== judged) [judged, needed] = [period, loopLength(text.slice(-period))];
    if (at + 1 >= needed) return period;
  }
  return 0;
}

/** Whether the reply has fallen into repeating a line, a paragraph or a few characters. */
export function isLooping(text: string): boolean {
  return loopPeriod(text) > 0;
}

/** The text up to the end of the loop's first round. It is a prefix, so offsets into the reply still hold. */
export function withoutLoop(text: string): string {
  const period = loopPeriod(text);
  if (period === 0) return text;
  let start = text.length - period;
  while (start > 0 && text[start - 1] === text[start - 1 + period]) start--;
  const round = text.slice(start, start + period);
  // The repetition can begin in the line before, where that ends as the repeated line does.
  const midLine = start > 0 && text[start - 1] !== '\n' && round.includes('\n');
  return text.slice(0, start + period + (midLine ? round.indexOf('\n') + 1 : 0));
}

/** Whether every expected file has been given and closed, so that generation can stop. In doubt it is false. */
export function hasWholeFiles(text: string, expected: string[]): boolean {
  const { blocks } = readBlocks(visibleLines(text), { known: new Set(expected), asked: expected[0] });
  if (blocks.at(-1)?.ending !== 'closed') return false;
  const whole = placeBlocks(blocks, { existing: new Map(), expected }).filter(({ block, path = '', stated }) => {
    const [first] = withoutMargins(block.body);
    if (!first || indentOf(first.text) || block.isEdit || block.ending !== 'closed') return false;
    const intro = (block.lead.at(-1) ?? '').replace(path, '');
    if (/\b(?:bug|problem|issue|wrong|currently|old|original|before|lines?|snippet|example)\b/i.test(intro))
      return false;
    return stated || intro === '' || /\b(?:here(?:'s| is)|below is|complete|full|whole)\b/i.test(intro);
  });
  return expected.every((path) => whole.some((claim) => claim.path?.replace(/^\.\//, '') === path));
}
