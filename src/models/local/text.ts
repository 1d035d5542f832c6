import type { LlamaModel, Token as TokenId } from 'node-llama-cpp';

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
