import type { Token } from '../core/model.js';

/** UA-ChatDev's uncertainty as it is meant: u = -ln mean(p), over the raw probability of each chosen token. */
export function meanProb(tokens: readonly Token[]): number {
  return -Math.log(tokens.reduce((sum, token) => sum + Math.exp(token.logprob), 0) / tokens.length);
}
