/**
 * On a CPU the engine reads a batch four tokens at a time: 4 cost as much as 1.7 single ones, 5 to 8 as 2.8, and 32 as 9.
 * So a batch is cut to whole groups, and a guess pays only if about `breakEven` of its tokens hold.
 */
const group = 4;
const breakEven = 2;
const shortestMatch = 4;
const longestMatch = 31;

interface Guesser<Id> {
  /** What followed the last time that the history's end occurred. The longer the match, the longer the guess. */
  guess(history: readonly Id[]): Id[];
  /** Says how many tokens of the last guess held. After a poor one, a longer match is needed. */
  settle(held: number): void;
}

/** Prompt lookup: a model that rewrites a file mostly copies it, so its next tokens can be checked many at a time. */
export function promptLookup<Id>(): Guesser<Id> {
  let needed = shortestMatch;
  return {
    guess(history) {
      const { length, next } = longestRepeat(history);
      const guess = length >= needed ? history.slice(next, next + length) : [];
      // The batch also holds the token before the guess.
      const spare = (guess.length + 1) % group;
      return guess.slice(0, Math.max(0, guess.length - spare));
    },
    settle(held) {
      needed = held >= breakEven ? shortestMatch : Math.min(needed * 2, longestMatch);
    },
  };
}

function longestRepeat<Id>(history: readonly Id[]): { length: number; next: number } {
  let best = { length: 0, next: 0 };
  for (let next = history.length - 1; next > 0 && best.length < longestMatch; next--) {
    let length = 0;
    while (length < longestMatch && history[next - 1 - length] === history[history.length - 1 - length]) length++;
    if (length > best.length) best = { length, next };
  }
  return best;
}
