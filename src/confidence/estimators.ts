import type { Reply, Token } from '../core/model.js';
import { answerRanges, touching } from './lexemes.js';

/** About one short line of code. */
const windowTokens = 8;

/** UA-ChatDev's uncertainty as it is meant: u = -ln mean(p), over the raw probability of each chosen token. */
export function meanProb(tokens: readonly Token[]): number {
  return 0 - Math.log(mean(tokens.map((token) => Math.exp(token.logprob))));
}

/** The paper's t: each position is rescaled over its top k, so it needs more than one alternative. */
function temperedMeanProb(tokens: readonly Token[], t: number): number | null {
  if (t === 1) return meanProb(tokens);
  if (!tokens.every(hasRivals)) return null;
  const share = (token: Token): number =>
    1 / knownLogprobs(token).reduce((sum, logprob) => sum + Math.exp((logprob - token.logprob) / t), 0);
  return 0 - Math.log(Math.max(mean(tokens.map(share)), Number.MIN_VALUE));
}

function meanNll(tokens: readonly Token[]): number {
  return 0 - mean(tokens.map((token) => token.logprob));
}

function worstWindow(tokens: readonly Token[], size: number): number {
  let worst = 0;
  for (let at = 0; at <= Math.max(0, tokens.length - size); at++) {
    worst = Math.max(worst, meanNll(tokens.slice(at, at + size)));
  }
  return worst;
}

/** All that lies outside the top k counts as one more outcome, which makes this a lower bound. */
function entropy(token: Token): number {
  const known = knownLogprobs(token).map(Math.exp);
  const rest = 1 - known.reduce((sum, p) => sum + p, 0);
  return [...known, rest].reduce((sum, p) => (p > 0 ? sum - p * Math.log(p) : sum), 0);
}

function overEntropies(tokens: readonly Token[], summary: (values: number[]) => number): number | null {
  const values = tokens.filter(hasRivals).map(entropy);
  return values.length > 0 ? summary(values) : null;
}

function hasRivals(token: Token): boolean {
  return token.alternatives.length > 1;
}

/** A warm sample can choose a token from outside the top k. */
function knownLogprobs({ logprob, alternatives }: Token): number[] {
  const listed = alternatives.map((alternative) => alternative.logprob);
  return logprob < Math.min(...listed) - 1e-6 ? [...listed, logprob] : listed;
}

/** Each gets at least one token. Higher is less sure. */
const estimators = {
  'mean-prob': temperedMeanProb,
  // The mean of -ln p, its maximum, and its highest mean over a window.
  'mean-nll': meanNll,
  'worst-token': (tokens) => worstWindow(tokens, 1),
  'worst-window': (tokens) => worstWindow(tokens, windowTokens),
  // The mean and the highest entropy over a position's alternatives.
  entropy: (tokens) => overEntropies(tokens, mean),
  'peak-entropy': (tokens) => overEntropies(tokens, (values) => values.reduce((a, b) => Math.max(a, b))),
  // The paper's formula as printed comes to this for any reply. It is the control that the others have to beat.
  length: (tokens) => Math.log(tokens.length),
} satisfies Record<string, (tokens: readonly Token[], t: number) => number | null>;

export type EstimatorName = keyof typeof estimators;
export const estimatorNames = Object.keys(estimators) as readonly EstimatorName[];
export const defaultEstimator: EstimatorName = 'mean-prob';

/** How unsure the model was of a reply, from 0 up. Null means unmeasured. Only `mean-prob` reads `t`. */
export function estimate(name: EstimatorName, reply: Pick<Reply, 'text' | 'tokens'>, t = 1): number | null {
  const tokens = touching(reply.tokens ?? [], answerRanges(reply.text)).map(([token]) => token);
  return tokens.length > 0 ? estimators[name](tokens, t) : null;
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
