import { cosine } from '../embeddings/index.js';
import type { Entry } from './entry.js';

export type Pool = keyof Entry['keys'];

export interface Match {
  entry: Entry;
  similarity: number;
}

/** Co-reasoning: the entries of one pool that reach the floor, the nearest first. */
export function nearest(entries: Entry[], pool: Pool, vector: ArrayLike<number>, floor: number): Match[] {
  return entries
    .map((entry) => ({ entry, similarity: Number(cosine(entry.keys[pool], vector).toFixed(3)) }))
    .filter(({ similarity }) => similarity >= floor)
    .sort((a, b) => b.similarity - a.similarity || b.entry.gain - a.entry.gain);
}

/** The ways to show an entry as a worked example, the fullest first. */
export function examplesOf({ before, instruction, after, outline }: Entry, pool: Pool): string[] {
  const told = `The instruction that worked:\n${instruction}`;
  if (pool === 'instructor') return before ? [`The code:\n${before}\n\n${told}`, told] : [told];
  return [after, outline].filter(Boolean).map((code) => `${told}\n\nThe code that it led to:\n${code}`);
}

/** Case and spacing aside, so that a file saved in another way is still the same task. */
export function isSameRequirement(a: string, b: string): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/\s+/g, ' ').trim();
  return plain(a) === plain(b);
}

export interface PruneRule {
  minGain?: number | undefined;
  minUses?: number | undefined;
}

export function fallsShort({ gain, uses }: { gain: number; uses: number }, rule: PruneRule): boolean {
  return gain < (rule.minGain ?? Number.NEGATIVE_INFINITY) || uses < (rule.minUses ?? 0);
}
