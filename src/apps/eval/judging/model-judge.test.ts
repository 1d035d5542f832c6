import { expect, test } from 'vitest';
import { readChoice } from './model-judge.js';

test.each([
  ['The first crashes.\nBetter: second', 'second'],
  ['**Better:** First.', 'first'],
  ['Better:\nthe second program (the first has no loop)', 'second'],
  ['Better: first\nOn reflection, no.\nBetter: tie', 'tie'],
  ['Second.', 'second'],
  ['Better: first, second or tie', null],
  ['The first program reads its input and', null],
  ['', null],
])('%j rules %j', (reply, choice) => {
  expect(readChoice(reply)).toBe(choice);
});
