import { wilson } from '../../papers/statistics.js';
import type { Comparison } from './results.js';

/** Compares the outcomes of two arms on the same tasks, of which there is at least one. */
export function paired(pairs: [a: boolean, b: boolean][]): Omit<Comparison, 'a' | 'b'> {
  const cell = (a: boolean, b: boolean): number => pairs.filter((pair) => pair[0] === a && pair[1] === b).length;
  const [n, both, onlyA, onlyB] = [pairs.length, cell(true, true), cell(true, false), cell(false, true)];
  const [a, b] = [wilson(both + onlyA, n), wilson(both + onlyB, n)];

  // Newcombe (1998), method 10: the two Wilson intervals, joined by a continuity-corrected correlation.
  const cross = both * cell(false, false) - onlyA * onlyB;
  const spread = n * n * Math.sqrt(a.rate * (1 - a.rate) * b.rate * (1 - b.rate));
  const phi = spread === 0 ? 0 : (cross > 0 ? Math.max(cross - n / 2, 0) : cross) / spread;
  const reach = (x: number, y: number): number => Math.sqrt(Math.max(0, x * x - 2 * phi * x * y + y * y));
  const difference = (onlyB - onlyA) / n;
  const low = difference - reach(b.rate - b.low, a.high - a.rate);
  const high = difference + reach(b.high - b.rate, a.rate - a.low);
  return { n, both, onlyA, onlyB, difference, low, high, p: mcNemar(onlyA, onlyB) };
}

/** In logarithms, since 2^-n underflows past a thousand disagreements. */
function mcNemar(onlyA: number, onlyB: number): number {
  const n = onlyA + onlyB;
  let [logTerm, tail] = [-n * Math.LN2, 0];
  for (let k = 0; k <= Math.min(onlyA, onlyB); k++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((n - k) / (k + 1));
  }
  return Math.min(1, 2 * tail);
}
