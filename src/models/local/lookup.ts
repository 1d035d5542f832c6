/**
 * On a CPU, a batch of 8 tokens costs about as much as 4.5 single ones, and one of 16 as 6.5. So a guess pays only
 * if about `breakEven` of its tokens hold, and is made only after a long match.
 */
const breakEven = 4;
const shortestMatch = 6;
const longestMatch = 24;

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
      return guess.length >= breakEven ? guess : [];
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
