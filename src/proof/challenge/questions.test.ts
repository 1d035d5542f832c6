import { expect, test } from 'vitest';
import { clip } from '../../toolchains/printed.js';
import { answerIn } from './questions.js';

test('a line that was shortened keeps its end, and is no answer to be kept as a test', () => {
  const output = clip(`${'word '.repeat(100)}last`);
  expect([output.length < 400, output.endsWith('last')]).toEqual([true, true]);
  expect(answerIn({ status: 'pass', output })).toBeNull();
  expect(answerIn({ status: 'pass', output: clip('word last') })).toBe('word last');
});
