import { diffArrays } from 'diff';
import type { Reply, Token } from '../core/model.js';
import type { Origin } from '../core/snapshot.js';
import { consequential, lex, type Range, touching } from './lexemes.js';
import { type Alternative, confidenceIn, rivalsOf } from './spans.js';

/** `start` and `end` are columns, in UTF-16 from 0. */
export interface TokenConfidence extends Range {
  probability: number;
  /** Its probability with that of the tokens that differ from it only in spacing or in the kind of quote. */
  confidence: number;
  /** The tokens that the model nearly chose, best first. */
  alternatives: Alternative[];
  /** Spacing, a comment, a free choice of name or a statement's first word: doubt here does not count against the line. */
  harmless: boolean;
}

export interface LineConfidence {
  text: string;
  /** That of its least sure token that is not harmless; 1 if all are. Null: unmeasured. */
  confidence: number | null;
  /** The key of the reply that first wrote it, if it was measured. */
  reply: string | null;
  tokens: TokenConfidence[];
}

/** A reply, and where its text went in a file. */
export type Source = Pick<Reply, 'text' | 'tokens'> & Pick<Origin, 'reply' | 'spans'>;

/** Past this many changed lines, a diff takes too long, and lines are matched by their text alone. */
const longestDiff = 1000;

/** Lays a reply's tokens over the lines of a file. Without a source, every line is unmeasured. */
export function measureLines(path: string, text: string, source?: Source): LineConfidence[] {
  const tokens = source ? placeTokens(text, source) : [];
  const matter = new Set(source ? touching(tokens, consequential(text, lex(text, path))).map(([token]) => token) : []);
  const lines = Array.from(text.matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g))
    .filter(([whole]) => whole !== '')
    .map(({ 1: line = '', index }) => ({ text: line, start: index, end: index + line.length }));
  const tokensOf = new Map(touching(lines, tokens));
  return lines.map((line) => {
    const own = (line.text ? (tokensOf.get(line) ?? []) : []).map((token) => ({
      ...token,
      start: Math.max(token.start, line.start) - line.start,
      end: Math.min(token.end, line.end) - line.start,
      harmless: !matter.has(token) || isSpacing(text, token, line),
    }));
    if (!source || own.length === 0) return { text: line.text, confidence: null, reply: null, tokens: [] };
    return { text: line.text, confidence: weakest(own)?.confidence ?? 1, reply: source.reply, tokens: own };
  });
}

/** A token such as `):\n    ` matters to the line that it ends, and only indents the next. */
function isSpacing(text: string, token: Range, line: Range): boolean {
  return text.slice(Math.max(token.start, line.start), Math.min(token.end, line.end)).trim() === '';
}

export function weakest(tokens: TokenConfidence[]): TokenConfidence | undefined {
  return tokens.filter((token) => !token.harmless).sort((a, b) => a.confidence - b.confidence)[0];
}

function placeTokens(file: string, { text, tokens, spans }: Source): Omit<TokenConfidence, 'harmless'>[] {
  const copied = spans
    .map(({ replyStart, fileStart, length }) => ({
      start: replyStart,
      end: replyStart + length,
      shift: fileStart - replyStart,
    }))
    .filter(({ start, end, shift }) => file.startsWith(text.slice(start, end), start + shift))
    .sort((a, b) => a.start - b.start);
  return touching<Token, Range & { shift: number }>(tokens ?? [], copied)
    .flatMap(([token, ranges]) =>
      ranges.map(({ start, end, shift }) => ({
        start: Math.max(token.start, start) + shift,
        end: Math.min(token.end, end) + shift,
        probability: Math.exp(token.logprob),
        confidence: confidenceIn(token, text),
        alternatives: rivalsOf(token, text),
      })),
    )
    .sort((a, b) => a.start - b.start);
}

/**
 * A model copies a line with near certainty, however unsure it was at first. So a line that was there before keeps
 * what was measured then, even if it has been moved or indented since.
 */
export function carryLines(before: LineConfidence[], after: LineConfidence[]): LineConfidence[] {
  const sources = matchLines(before, after);
  return after.map((line, at) => {
    const old = before[sources[at] ?? -1];
    if (!old) return line;
    const shift = line.text.search(/\S|$/) - old.text.search(/\S|$/);
    const column = (at: number): number => Math.min(at === 0 ? 0 : Math.max(0, at + shift), line.text.length);
    const tokens = old.tokens.map((token) => ({ ...token, start: column(token.start), end: column(token.end) }));
    return { ...old, text: line.text, tokens: tokens.filter(({ start, end }) => end > start) };
  });
}

/** For each line of `after`, the index of the same line in `before`, if it was there. */
export function matchLines(before: { text: string }[], after: { text: string }[]): (number | undefined)[] {
  const [olds = [], news = []] = [before, after].map((lines) => lines.map(({ text }) => text.trim()));
  const sources: (number | undefined)[] = [];
  let at = 0;
  for (const { added, removed, count } of diffArrays(olds, news, { maxEditLength: longestDiff }) ?? []) {
    for (let n = 0; n < count && !removed; n++) sources.push(added ? undefined : at + n);
    if (!added) at += count;
  }
  const taken = new Set(sources);
  const left = new Map<string, number[]>();
  for (const [index, text] of [...olds.entries()].reverse()) {
    if (!left.has(text)) left.set(text, []);
    if (!taken.has(index)) left.get(text)?.push(index);
  }
  return news.map((text, index) => sources[index] ?? left.get(text)?.pop());
}

export interface FileConfidence {
  path: string;
  /** The first is line 1. */
  lines: LineConfidence[];
}

/** A line worth a person's review. `start` and `end` are the columns of its least sure token. */
export interface Doubt {
  path: string;
  line: number;
  text: string;
  confidence: number;
  start: number;
  end: number;
  /** What the model nearly wrote in that token's place, best first. */
  alternatives: Alternative[];
}

export interface ConfidenceMap {
  /** The files that a model wrote or changed. */
  files: FileConfidence[];
  /** Whether any line has a confidence. */
  measured: boolean;
  /** The few lines most worth a review, the least sure first. */
  review: Doubt[];
}

const linesToReview = 5;
/** A line above this is not worth anyone's time, even if it is the least sure. */
const settled = 0.8;

export function confidenceMap(files: FileConfidence[]): ConfidenceMap {
  const measured = files.some(({ lines }) => lines.some(({ confidence }) => confidence !== null));
  const review = rankLines(files).filter(({ confidence }) => confidence < settled);
  return { files, measured, review: review.slice(0, linesToReview) };
}

/** Every measured line of code, the least sure first. */
export function rankLines(files: FileConfidence[]): Doubt[] {
  return files
    .flatMap(({ path, lines }) =>
      lines.flatMap(({ text, tokens, confidence }, index) => {
        const token = weakest(tokens);
        if (!token || confidence === null) return [];
        const { start, end, alternatives } = token;
        return [{ path, line: index + 1, text, confidence, start, end, alternatives }];
      }),
    )
    .sort((a, b) => a.confidence - b.confidence);
}
