import { seedFor } from '../../core/hash.js';
import type { Candidate } from './logits.js';

/** Draws among the candidates, best first. The draw depends on the seed and the position alone, never on earlier calls. */
export function sample(candidates: Candidate[], temperature: number, seed: number, position: number): Candidate {
  const [best] = candidates;
  if (!best) throw new Error('The model gave no token a probability.');
  if (temperature <= 0) return best;
  const weights = candidates.map(({ logprob }) => Math.exp((logprob - best.logprob) / temperature));
  let left = (seedFor(seed, String(position)) / 2 ** 31) * weights.reduce((a, b) => a + b);
  for (const [rank, weight] of weights.entries()) {
    left -= weight;
    if (left < 0) return candidates[rank] ?? best;
  }
  return best;
}
