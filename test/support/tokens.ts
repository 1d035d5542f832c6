import type { Token } from '../../src/core/model.js';

/** A token's text: alone if it is certain, else with its probability and its rivals'. */
export type Piece = string | [text: string, probability: number, rivals?: Record<string, number>];

export function replyOf(...pieces: Piece[]): { text: string; tokens: Token[] } {
  let text = '';
  const tokens = pieces.map((piece) => {
    const [own, probability, rivals = {}] = typeof piece === 'string' ? [piece, 1] : piece;
    const alternatives = [[own, probability] as const, ...Object.entries(rivals)]
      .map(([text, p]) => ({ text, logprob: Math.log(p) }))
      .sort((a, b) => b.logprob - a.logprob);
    const start = text.length;
    text += own;
    return { start, end: text.length, logprob: Math.log(probability), alternatives };
  });
  return { text, tokens };
}
