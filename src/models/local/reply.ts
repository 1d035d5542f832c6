import type { LlamaModel, Token as TokenId } from 'node-llama-cpp';
import type { CallOptions, Reply, Token } from '../../core/model.js';
import type { Step } from './decode.js';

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

export interface TextDecoder {
  /** The text that this token completes. A character that is split over tokens comes with the last of them. */
  push(id: TokenId): string;
  /** How this token would read if it came next. */
  peek(id: TokenId): string;
  /** Replacement characters that were held back in case they were the start of a character. */
  rest(): string;
}

export function textDecoderFor(model: Pick<LlamaModel, 'detokenize'>, prompt: TokenId[]): TextDecoder {
  // Some tokenizers drop a leading space unless they see what came before.
  let before = prompt.slice(-3);
  let pending: TokenId[] = [];
  let given = 0;
  return {
    push(id) {
      pending.push(id);
      const text = model.detokenize(pending, false, before);
      let whole = text.length;
      while (text[whole - 1] === '\uFFFD') whole--;
      const piece = text.slice(given, whole);
      given = whole;
      if (whole === text.length) [before, pending, given] = [[...before, ...pending].slice(-3), [], 0];
      return piece;
    },
    peek: (id) => model.detokenize([id], true, before),
    rest: () => model.detokenize(pending, false, before).slice(given),
  };
}
