import type { Files } from '../../core/snapshot.js';
import { attribute, type Claim } from './attribution.js';
import { readBlocks } from './blocks.js';
import { elisionIn, startsIndented, whyFragment } from './fragments.js';
import { textOf } from './lines.js';
import { isSource } from './names.js';
import { visibleLines } from './thinking.js';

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

/**
 * Whether every expected file has been given and closed, so that generation can stop. In doubt it is false.
 * With `existing`, a quotation from a file is told from a new version of it by content, and not only by wording.
 */
export function hasWholeFiles(text: string, expected: string[], existing: Files = new Map()): boolean {
  if (expected.length === 0 || !/```|~~~/.test(text)) return false;
  const { blocks } = readBlocks(visibleLines(text), expected);
  if (blocks.at(-1)?.ending !== 'closed') return false;
  const whole = attribute(blocks, expected, existing).filter((claim) => isWhole(claim, existing));
  return expected.every((path) => whole.some((claim) => claim.path?.replace(/^\.\//, '') === path));
}

function isWhole({ block, path = '', stated }: Claim, existing: Files): boolean {
  if (block.isEdit || block.tag === 'diff' || !['closed', 'likely'].includes(block.ending)) return false;
  const text = textOf(block.body);
  if (elisionIn(text) || (isSource(path) && startsIndented(text))) return false;
  if (text.trim() === '') return path.endsWith('__init__.py');
  if (whyFragment(path, text, existing.get(path) ?? '', () => false)) return false;
  const intro = block.lead.at(-1) ?? '';
  if (
    /\b(?:bug|problem|issue|wrong|currently|old|original|before|lines?|snippet|example)\b/i.test(
      intro.replace(path, ''),
    )
  )
    return false;
  if (stated) return true;
  return isSource(path) && (intro === '' || /\b(?:here(?:'s| is)|below is|complete|full|whole)\b/i.test(intro));
}
