import type { Rate } from '../../../papers/statistics.js';
import { rateOf } from '../../../papers/statistics.js';

/** `split`: the model's two orders disagreed. `same`: the programs are equal, so nobody was asked. */
export type Preference = 'a' | 'b' | 'tie' | 'split' | 'same';

export interface Judged {
  task: string;
  preferred: Preference;
  reasons: string[];
  shortened: boolean;
}

export interface Tally {
  /** Tasks with a ruling. */
  n: number;
  counts: Record<Preference, number>;
  /** Of all `n` tasks, as the papers report it. */
  aWins: Rate;
  bWins: Rate;
  /** Of the tasks with a winner. An interval that holds 50% does not show which arm is preferred. */
  aAmongDecided: Rate;
  /** Tasks whose programs were cut to fit the judge's window. */
  shortened: number;
}

export function tally(judged: Judged[]): Tally {
  const all = judged.map(({ preferred }) => preferred);
  const counts = { a: 0, b: 0, tie: 0, split: 0, same: 0 };
  for (const preferred of all) counts[preferred]++;
  return {
    n: all.length,
    counts,
    aWins: rateOf(all.map((each) => each === 'a')),
    bWins: rateOf(all.map((each) => each === 'b')),
    aAmongDecided: rateOf(all.filter((each) => each === 'a' || each === 'b').map((each) => each === 'a')),
    shortened: judged.filter(({ shortened }) => shortened).length,
  };
}
