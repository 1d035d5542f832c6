import { randomInt } from 'node:crypto';
import { SurefootError } from '../core/error.js';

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

/** A caller may choose its own ids. They end up in paths and commands, so they are kept plain. */
export function checkRunId(run: string): void {
  if (/^\w[\w.-]{0,127}$/.test(run)) return;
  throw new SurefootError('usage', `${JSON.stringify(run.slice(0, 200))} is not a run id.`, {
    hint: 'An id has up to 128 letters, digits, dots, dashes and underscores. List the runs with: surefoot runs',
  });
}
