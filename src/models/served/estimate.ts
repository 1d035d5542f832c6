import { type Message, textOf } from '../../core/model.js';

const perMessage = 8;
/** Chat templates may add a system prompt of their own. */
const perPrompt = 32;

const inEnglish = / ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,2}| {2,8}| ?[^ ]| /gu;
/** Vocabularies are mostly English, so the words of other languages fall into short pieces. */
const inOtherLanguages = / ?[A-Za-z][a-z]?| {2,8}| ?[^ ]| /gu;
const englishWords =
  /\b(?:the|and|that|with|from|this|you|not|are|each|for|if|it|its|or|when|by|be|import|return|const)\b/gi;

/** Several different plain words, and hardly any of those that English and code cannot do without. */
function isOtherLanguage(line: string): boolean {
  const words = line.match(/(?<= )\p{L}+(?=[,.]?(?: |$))/gmu) ?? [];
  return new Set(words).size >= 3 && (line.match(englishWords)?.length ?? 0) * 15 < words.length;
}

/**
 * A token count on the high side, without the tokenizer. Words, digits and signs are counted apart, because a table
 * of numbers takes three times the tokens of prose of the same length.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const line of text.split(/(?<=\n)/)) {
    for (const [run] of line.matchAll(isOtherLanguage(line) ? inOtherLanguages : inEnglish)) {
      const bytes = Buffer.byteLength(run);
      if (bytes > run.length) tokens += Math.ceil(bytes * 0.75);
      else tokens += /^ \d/.test(run) ? 2 : 1;
    }
  }
  return tokens;
}

export function estimatePrompt(messages: Message[]): number {
  return messages.reduce((sum, message) => sum + perMessage + estimateTokens(textOf(message)), perPrompt);
}
