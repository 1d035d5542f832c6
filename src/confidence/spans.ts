import type { Reply, Token } from '../core/model.js';
import { codeLexemes, consequential, type Lexeme, type Range, touching } from './lexemes.js';

export interface Alternative {
  text: string;
  probability: number;
}

interface UncertainSpan extends Range {
  text: string;
  /** That of its least sure token. */
  probability: number;
  /** What the model nearly wrote, best first: the span up to that token, then a rival token. It may end in mid-word. */
  alternatives: Alternative[];
}

/** Above this a token is no guess. */
const sure = 0.9;
const mostAlternatives = 3;

/** The least sure names and expressions in a reply's code, the least sure first and each text once. */
export function uncertainSpans({ text, tokens }: Pick<Reply, 'text' | 'tokens'>, limit: number): UncertainSpan[] {
  const lexemes = codeLexemes(text);
  const doubtful = touching(tokens ?? [], consequential(text, lexemes))
    .map(([token]) => token)
    .filter((token) => confidenceIn(token, text) < sure);
  const found = touching(doubtful, expressions(text, lexemes))
    .sort(([a], [b]) => a.logprob - b.logprob)
    .flatMap(([token, [range]]) => (range ? [spanOf(text, token, range)] : []));
  const firsts = new Map<string, UncertainSpan>();
  for (const span of found) if (!firsts.has(span.text)) firsts.set(span.text, span);
  return [...firsts.values()].slice(0, limit);
}

/** Dotted names and numbers. Doubt about the dot, the bracket or the comma straight after one belongs to it. */
function expressions(text: string, lexemes: Lexeme[]): (Range & { nameEnd: number })[] {
  const found: (Range & { nameEnd: number })[] = [];
  for (const { kind, start, end } of lexemes) {
    const last = found.at(-1);
    const adjoins = last?.end === start;
    if (last && adjoins && kind === 'name' && text[start - 1] === '.') last.end = last.nameEnd = end;
    else if (kind === 'name' || kind === 'number') found.push({ start, end, nameEnd: end });
    else if (last?.nameEnd === start && '.([,'.includes(text.charAt(start))) last.end = end;
  }
  return found;
}

function spanOf(text: string, token: Token, { start, nameEnd: end }: Range & { nameEnd: number }): UncertainSpan {
  const lead = text.slice(start, token.start);
  const alternatives = rivalsOf(token, text).map((rival) => ({ ...rival, text: (lead + rival.text).trim() }));
  return { start, end, text: text.slice(start, end), probability: Math.exp(token.logprob), alternatives };
}

/** Tokens that differ only in spacing or in the kind of quote say the same. */
function meaningOf(token: string): string {
  return token.trim().replaceAll("'", '"');
}

/** The probability of the chosen token together with those that say the same. */
export function confidenceIn(token: Token, text: string): number {
  const chosen = text.slice(token.start, token.end);
  const alike = token.alternatives.filter(
    (rival) => rival.text !== chosen && meaningOf(rival.text) === meaningOf(chosen),
  );
  return Math.min(
    1,
    [token, ...alike].reduce((sum, { logprob }) => sum + Math.exp(logprob), 0),
  );
}

/** The likeliest tokens that would have said something else. */
export function rivalsOf(token: Token, text: string): Alternative[] {
  const chosen = meaningOf(text.slice(token.start, token.end));
  return token.alternatives
    .filter((rival) => meaningOf(rival.text) !== chosen)
    .slice(0, mostAlternatives)
    .map((rival) => ({ text: rival.text, probability: Math.exp(rival.logprob) }));
}
