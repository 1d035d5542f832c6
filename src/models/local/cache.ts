import type { LlamaContextSequence, Token as TokenId } from 'node-llama-cpp';

/** Brings the sequence up to all but the prompt's last token, and returns how many tokens the cache served. */
type PromptReader = (prompt: TokenId[], signal: AbortSignal) => Promise<number>;

/**
 * On a CPU, llama.cpp computes the same bits for a token in any batch of two or more, but other bits for a lone token.
 * So a prompt is never read one token alone, and generated tokens are not reused: the cache then changes no reply.
 */
export function promptReaderFor(sequence: LlamaContextSequence): PromptReader {
  const evaluated = (): number => sequence.tokenMeter.usedInputTokens + sequence.tokenMeter.usedOutputTokens;
  // A batch cannot be interrupted, so on a CPU it is kept to a couple of seconds.
  const batch = sequence.model.gpuLayers > 0 ? sequence.context.batchSize : 64;
  let reusable = 0;
  return async (prompt, signal) => {
    const head = prompt.slice(0, -1);
    const before = evaluated();
    reusable = Math.min(reusable, sequence.compareContextTokens(head).firstDifferentIndex);
    if (reusable > 0 && head.length - reusable === 1) reusable--;
    await sequence.adaptStateToTokens(head.slice(0, reusable), false);
    while (reusable < head.length) {
      signal.throwIfAborted();
      const size = head.length - reusable === batch + 1 ? batch - 1 : batch;
      await sequence.evaluateWithoutGeneratingNewTokens(head.slice(reusable, reusable + size));
      reusable = sequence.nextTokenIndex;
    }
    // Recurrent and sliding-window layers can only go back to a checkpoint.
    if (sequence.needsCheckpoints) await sequence.takeCheckpoint();
    return Math.max(0, head.length - (evaluated() - before));
  };
}
