import type { LlamaContextSequence, Token as TokenId } from 'node-llama-cpp';
import type { ModelRequest } from '../../core/model.js';
import type { Candidate, LogitReader } from './logits.js';
import { sample } from './sample.js';

export interface Step {
  chosen: Candidate;
  candidates: Candidate[];
}

/** Brings the cache up to all but the prompt's last token, and returns how many tokens it already held. */
export async function readPrompt(
  sequence: LlamaContextSequence,
  prompt: TokenId[],
  signal: AbortSignal,
): Promise<number> {
  const head = prompt.slice(0, -1);
  const evaluated = (): number => sequence.tokenMeter.usedInputTokens + sequence.tokenMeter.usedOutputTokens;
  const before = evaluated();
  await sequence.adaptStateToTokens(head, false);
  // A batch cannot be interrupted, so on a CPU it is kept to a couple of seconds.
  const batch = sequence.model.gpuLayers > 0 ? sequence.context.batchSize : 64;
  while (sequence.nextTokenIndex < head.length) {
    signal.throwIfAborted();
    const from = sequence.nextTokenIndex;
    await sequence.evaluateWithoutGeneratingNewTokens(head.slice(from, from + batch));
  }
  // Recurrent and sliding-window layers can only go back to a checkpoint.
  if (sequence.needsCheckpoints) await sequence.takeCheckpoint();
  return Math.max(0, head.length - (evaluated() - before));
}

/** The tokens that follow a prompt which `readPrompt` has read, up to `maxTokens` of them. */
export async function* decode(
  reader: LogitReader,
  prompt: TokenId[],
  { temperature, seed, maxTokens }: ModelRequest,
): AsyncGenerator<Step> {
  const history = [...prompt];
  while (history.length - prompt.length < maxTokens) {
    const steps: Step[] = [];
    await reader.read(history.slice(-1), (candidates) => {
      const chosen = sample(candidates, temperature, seed, history.length - prompt.length);
      history.push(chosen.id);
      steps.push({ chosen, candidates });
      return true;
    });
    yield* steps;
  }
}
