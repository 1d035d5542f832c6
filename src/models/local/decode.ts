import type { Token as TokenId } from 'node-llama-cpp';
import { seedFor } from '../../core/hash.js';
import type { ModelRequest } from '../../core/model.js';
import type { Candidate, LogitReader } from './logits.js';

export interface Step {
  chosen: Candidate;
  candidates: Candidate[];
}

/**
 * Up to `maxTokens` tokens that follow a prompt, all but the last token of which has been read.
 * Every token is drawn from the model's own distribution; a guess only lets the next one be read in the same batch.
 */
export async function* decode(
  reader: LogitReader,
  prompt: TokenId[],
  { temperature, seed, maxTokens }: Pick<ModelRequest, 'temperature' | 'seed' | 'maxTokens'>,
): AsyncGenerator<Step> {
  const history = [...prompt];
  const written = (): number => history.length - prompt.length;
  const lookup = promptLookup<TokenId>();
  while (written() < maxTokens) {
    const guess = reader.canRewind ? lookup.guess(history).slice(0, maxTokens - written() - 1) : [];
    const steps: Step[] = [];
    await reader.read([...history.slice(-1), ...guess], (candidates) => {
      const chosen = sample(candidates, temperature, seed, written());
      history.push(chosen.id);
      steps.push({ chosen, candidates });
      return chosen.id === guess[steps.length - 1];
    });
    if (guess.length > 0) lookup.settle(steps.length - 1);
    if (steps.length <= guess.length) await reader.rewind(history.length - 1);
    yield* steps;
  }
}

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

/**
 * On a CPU the engine reads a batch four tokens at a time: 4 cost as much as 1.7 single ones, 5 to 8 as 2.8, and 32 as 9.
 * So a batch is cut to whole groups, and a guess pays only if about `breakEven` of its tokens hold.
 */
const group = 4;
const breakEven = 2;
const shortestMatch = 4;
const longestMatch = 31;

interface Guesser<Id> {
  /** What followed the last time that the history's end occurred. The longer the match, the longer the guess. */
  guess(history: readonly Id[]): Id[];
  /** Says how many tokens of the last guess held. After a poor one, a longer match is needed. */
  settle(held: number): void;
}

/** Prompt lookup: a model that rewrites a file mostly copies it, so its next tokens can be checked many at a time. */
export function promptLookup<Id>(): Guesser<Id> {
  let needed = shortestMatch;
  return {
    guess(history) {
      const { length, next } = longestRepeat(history);
      const guess = length >= needed ? history.slice(next, next + length) : [];
      // The batch also holds the token before the guess.
      const spare = (guess.length + 1) % group;
      return guess.slice(0, Math.max(0, guess.length - spare));
    },
    settle(held) {
      needed = held >= breakEven ? shortestMatch : Math.min(needed * 2, longestMatch);
    },
  };
}

function longestRepeat<Id>(history: readonly Id[]): { length: number; next: number } {
  let best = { length: 0, next: 0 };
  for (let next = history.length - 1; next > 0 && best.length < longestMatch; next--) {
    let length = 0;
    while (length < longestMatch && history[next - 1 - length] === history[history.length - 1 - length]) length++;
    if (length > best.length) best = { length, next };
  }
  return best;
}
