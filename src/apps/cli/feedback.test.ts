import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { capture } from '../../../test/support/cli.js';
import type { Cli } from './command.js';
import { readFeedback } from './feedback.js';

test.each([
  ['one\ntwo\n\nfour\nfive\n\n', 'one\ntwo\n\nfour\nfive'],
  ['\n', ''],
])('%j, pasted, is one answer', async (typed, feedback) => {
  const stdin = new PassThrough();
  const answer = readFeedback({ stdin, stderr: capture() } as unknown as Cli, new AbortController().signal);
  stdin.write(typed);
  expect(await answer).toBe(feedback);
});

test('the end of input is no approval', async () => {
  const stdin = new PassThrough().end();
  expect(await readFeedback({ stdin, stderr: capture() } as unknown as Cli, new AbortController().signal)).toBeNull();
});
