import type { Token as TokenId } from 'node-llama-cpp';
import type { ModelRequest } from '../../core/model.js';
import type { Candidate, LogitReader } from './logits.js';
import { promptLookup } from './lookup.js';
import { sample } from './sample.js';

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
