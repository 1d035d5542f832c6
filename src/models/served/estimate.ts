import { type Message, type ToolSpec, textOf } from '../../core/model.js';
import { imagesIn } from '../parts.js';

const perMessage = 8;
/** Chat templates may add a system prompt of their own. */
const perPrompt = 32;
/** A screenshot takes 1,000 to 2,000 tokens with the large providers. */
const perImage = 2000;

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

export function estimatePrompt(messages: Message[], tools: ToolSpec[] = []): number {
  const texts = [...messages.map(textOf), ...tools.map((tool) => JSON.stringify(tool))];
  const images = messages.flatMap(imagesIn).length;
  return texts.reduce((sum, text) => sum + perMessage + estimateTokens(text), perPrompt + images * perImage);
}
