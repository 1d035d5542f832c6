import type { Message } from '../../core/model.js';

const perMessage = 8;
/** Chat templates may add a system prompt of their own. */
const perPrompt = 32;

/**
 * A token count on the high side, without the tokenizer. Words, digits and signs are counted apart, because a table
 * of numbers takes three times the tokens of prose of the same length.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [run] of text.matchAll(/ ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,2}| {2,8}| ?[^ ]| /gu)) {
    const bytes = Buffer.byteLength(run);
    if (bytes > run.length) tokens += Math.ceil(bytes * 0.75);
    else tokens += /^ \d/.test(run) ? 2 : 1;
  }
  return tokens;
}

export function estimatePrompt(messages: Message[]): number {
  return messages.reduce((sum, { content }) => sum + perMessage + estimateTokens(content), perPrompt);
}
