import { sentencesOf, splitBlocks } from './blocks.js';

export type Range = [start: number, end: number];

/** A stretch that no quote covers may be mere glue, such as ", and then", up to this many letters. */
const mostGlue = 11;
const unspaced = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]/gu;

/** Finds quotes in a text, whatever was done to their case, spacing, quotation marks and Markdown. */
export function quoteFinder(text: string): (quote: string) => Range[] {
  const ignored = /[\s`*"'“”‘’«»„「」]/u;
  const fold = (source: string): { folded: string; offsets: number[] } => {
    let folded = '';
    const offsets: number[] = [];
    const untagged = source.replace(/```\w+$/gm, (fence) => ' '.repeat(fence.length));
    for (let at = 0; at < source.length; at++) {
      const char = untagged.charAt(at);
      if (ignored.test(char)) continue;
      folded += char.toLowerCase().charAt(0);
      offsets.push(at);
    }
    return { folded, offsets };
  };
  const { folded, offsets } = fold(text);
  const widened = (from: number, to: number): Range => {
    let [start, end] = [offsets[from] ?? 0, (offsets[to - 1] ?? 0) + 1];
    const isOpen = (mark: string): boolean => text.slice(start, end).split(mark).length % 2 === 0;
    for (const mark of ['`', '"']) {
      if (text[start - 1] === mark && (isOpen(mark) || text[end] === mark)) start--;
      if (text[end] === mark && isOpen(mark)) end++;
    }
    const count = (mark = ''): number => text.slice(start, end).split(mark).length;
    for (const [opening, closing] of ['„“', '“”', '«»', '「」']) {
      if (text[start - 1] === opening && count(closing) > count(opening)) start--;
      if (text[end] === closing && count(opening) > count(closing)) end++;
    }
    return [start, end];
  };
  const placesOf = (head: string, tail: string): Range[] => {
    const places: Range[] = [];
    for (let at = head ? folded.indexOf(head) : -1; at >= 0 && places.length < 20; at = folded.indexOf(head, at + 1)) {
      const end = folded.indexOf(tail, at + head.length);
      if (end >= 0) places.push(widened(at, end + tail.length));
    }
    return places;
  };
  return (quote) => {
    const wanted = fold(quote).folded;
    const exact = placesOf(wanted, '');
    if (exact.length > 0) return exact;
    // A long quote may leave its middle out, and a full stop is often added.
    const [bare, mark] = [wanted.replace(/[.。,;:]$/, ''), /[.。,;:]$/.exec(wanted)?.[0]];
    const [head = '', ...rest] = bare.split(/\[?…\]?/);
    return placesOf(head, rest.at(-1) ?? '')
      .slice(0, rest.length > 0 ? 1 : undefined)
      .map(([start, end]): Range => [start, mark && text[end] === mark ? end + 1 : end]);
  };
}

function weightOf(text: string): number {
  return (text.match(/[\p{L}\p{N}]/gu)?.length ?? 0) + 2 * (text.match(unspaced)?.length ?? 0);
}

/** The stretches of prose that none of the ranges covers: whole sentences, and the longer remains of others. */
export function unquoted(text: string, covered: Range[]): string[] {
  const rest = text.split('');
  for (const [start, end] of covered) rest.fill('\0', start, end);
  const stretches: string[] = [];
  let from = 0;
  for (const { kind, lines } of splitBlocks(text)) {
    const isProse = kind === 'text' || (kind === 'indented' && /^(?:[-*+]|\d+[.)]) /.test(lines[0] ?? ''));
    const transcript = lines.findIndex((line) => /^(?:\$|>>>) /.test(line));
    for (const [index, line] of lines.entries()) {
      const start = text.indexOf(line, from);
      if (start < 0) continue;
      from = start + line.length;
      if (
        !isProse ||
        (transcript >= 0 && index >= transcript) ||
        /^#+ /.test(line) ||
        /^\|?[\s:|-]+$/.test(lines[index + 1] ?? '')
      )
        continue;
      for (const sentence of sentencesOf(line.replace(/^\s*(?:[-*+•]|\d+[.)]) /, ''))) {
        const at = text.indexOf(sentence, start);
        const left = rest.slice(at, at + sentence.length).join('');
        const isWhole = left === sentence && /\p{L}/u.test(sentence) && !/[:：]$/.test(sentence);
        stretches.push(...left.split(/\0+/).filter((stretch) => isWhole || weightOf(stretch) > mostGlue));
      }
    }
  }
  return stretches.map((stretch) => stretch.replace(/^[\s,;:.]+|[\s,;]+$/g, ''));
}
