import { symbolsOf } from './map.js';
import { termCounter, termsOf } from './rank.js';

const passageLines = 25;
const gapChars = 40;

interface Passage {
  from: number;
  to: number;
  score: number;
}

/**
 * A file that is too large to show, cut down to the definitions that are most like the request, and to the one
 * around `line`. The rest is marked as left out.
 */
export function abridge(path: string, text: string, request: string, line: number, maxChars: number): string {
  const lines = text.replace(/\n$/, '').split('\n');
  const textOf = (from: number, to: number): string => lines.slice(from, to).join('\n');
  const starts = [...new Set([0, ...symbolsOf(path, text).map((symbol) => symbol.line - 1)])];
  const count = termCounter(termsOf(request));
  const termsIn = (from: number, to: number): string[] => [...count(textOf(from, to)).keys()];
  const definitions = starts.map((from, at) => ({ from, to: starts[at + 1] ?? lines.length }));
  const spread = new Map<string, number>();
  for (const term of definitions.flatMap(({ from, to }) => termsIn(from, to)))
    spread.set(term, (spread.get(term) ?? 0) + 1);
  const weigh = (from: number, to: number): number =>
    termsIn(from, to).reduce((sum, term) => sum + Math.log(1 + definitions.length / (spread.get(term) ?? 1)), 0);

  const passages: Passage[] = [];
  for (const whole of definitions) {
    // The words are in the name and the comment, and the fault is in the code below them.
    // A long definition has many words by chance.
    const length = Math.sqrt(Math.max(1, (whole.to - whole.from) / passageLines));
    const shared = weigh(whole.from, whole.to) / length + 2 * weigh(whole.from, whole.from + 1);
    for (let from = whole.from; from < whole.to; from += passageLines) {
      const to = Math.min(whole.to, from + passageLines);
      passages.push({ from, to, score: line > from && line <= to ? Number.MAX_VALUE : shared + weigh(from, to) / 2 });
    }
  }
  let left = maxChars;
  const chosen = passages
    .sort((a, b) => b.score - a.score)
    .filter(({ from, to }) => {
      const size = textOf(from, to).length + gapChars;
      if (size > left) return false;
      left -= size;
      return true;
    })
    .sort((a, b) => a.from - b.from);

  const gap = (from: number, to: number): string[] => (from < to ? [`[lines ${from + 1} to ${to} are not shown]`] : []);
  const shown = chosen.flatMap(({ from, to }, at) => [...gap(chosen[at - 1]?.to ?? 0, from), textOf(from, to)]);
  return [...shown, ...gap(chosen.at(-1)?.to ?? 0, lines.length)].join('\n');
}
