import type { LlamaModel, Token as TokenId } from 'node-llama-cpp';
import type { CallOptions, Reply, Token } from '../../core/model.js';
import type { Step } from './decode.js';
import { textDecoderFor } from './text.js';

const alternativeCount = 5;

type Written = Omit<Reply, 'usage'> & { completionTokens: number };

/** Turns decoded tokens into streamed text with offsets, until the model or the caller ends it. */
export async function writeReply(
  model: Pick<LlamaModel, 'detokenize' | 'isEogToken'>,
  steps: AsyncIterable<Step>,
  start: { prompt: TokenId[]; prefill: string },
  { signal, onText, enough }: CallOptions,
): Promise<Written> {
  const decoder = textDecoderFor(model, start.prompt);
  const tokens: Token[] = [];
  let text = '';
  const append = (piece: string): void => {
    text += piece;
    if (piece) onText?.(piece);
  };
  append(start.prefill);
  for await (const { chosen, candidates } of steps) {
    signal?.throwIfAborted();
    if (model.isEogToken(chosen.id)) {
      append(decoder.rest());
      const last = tokens.at(-1);
      if (last) last.end = text.length;
      return { text, finish: 'stop', tokens, completionTokens: tokens.length + 1 };
    }
    const alternatives = candidates
      .slice(0, alternativeCount)
      .map(({ id, logprob }) => ({ text: decoder.peek(id), logprob }));
    const piece = decoder.push(chosen.id);
    tokens.push({ start: text.length, end: text.length + piece.length, logprob: chosen.logprob, alternatives });
    append(piece);
    if (piece && enough?.(text)) return { text, finish: 'early', tokens, completionTokens: tokens.length };
  }
  return { text, finish: 'length', tokens, completionTokens: tokens.length };
}
