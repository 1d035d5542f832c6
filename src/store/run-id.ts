import { randomInt } from 'node:crypto';

/** No vowels, so no words; nothing that is mistaken for 0 or 1. */
const LETTERS = 'bcdfghjkmnpqrstvwxz';
const SYMBOLS = `${LETTERS}23456789`;

/** Ten characters, about 47 bits. The first is a letter, so that nothing reads the id as a number. */
export function newRunId(): string {
  return pick(LETTERS) + Array.from({ length: 9 }, () => pick(SYMBOLS)).join('');
}

function pick(symbols: string): string {
  return symbols.charAt(randomInt(symbols.length));
}
