import { bestMatches } from './words.js';

/** At most `limit` characters, cut between words where there is a gap near the end. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, Math.max(0, limit - 1)).replace(/[\uD800-\uDBFF]$/, '');
  return `${start.replace(/\s\S{0,20}$/, '')}…`.slice(0, limit);
}

/** Wrapped prose is joined again. Indented lines, list items and examples stay apart. */
function sentencesOf(text: string): string[] {
  return text
    .split(/\n(?![\p{L}`'"(])|\n(?<=^>>>.{0,200}\n)/mu)
    .flatMap((block) => block.replace(/\s+/g, ' ').split(/(?<=[\p{L})`]{2}[.!?]) (?=\p{Lu})/u))
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence !== '');
}

export function firstSentence(text: string, limit: number): string {
  return clip(sentencesOf(text)[0] ?? '', limit);
}

/** The first sentence, those that best match the wanted words, then the next ones, as they fit and in their own order. */
export function summarize(text: string, wanted: string, limit: number): string {
  const sentences = sentencesOf(text).map((sentence, at) => ({ at, text: clip(sentence, limit) }));
  const matching = bestMatches(sentences, wanted, (sentence) => sentence);
  const kept: typeof sentences = [];
  let room = limit + 1;
  for (const sentence of new Set([...sentences.slice(0, 1), ...matching, ...sentences.slice(1, 4)])) {
    if (sentence.text.length >= room) continue;
    kept.push(sentence);
    room -= sentence.text.length + 1;
  }
  return kept
    .sort((a, b) => a.at - b.at)
    .map((sentence) => sentence.text)
    .join('\n');
}
