import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { capture } from '../../../test/support/cli.js';
import { attend } from './attend.js';

/** Asks for two packages at once, and gives the answers and what the user saw. */
async function ask(terminal: boolean, typed: string[]): Promise<{ answers: unknown; questions: number }> {
  const stdin = Object.assign(new PassThrough(), { isTTY: terminal });
  const stderr = capture(terminal);
  const write = stderr.write.bind(stderr);
  stderr.write = (chunk: string) => {
    if (chunk.includes('[y/N]'))
      setImmediate(() => (typed.length > 0 ? stdin.write(`${typed.shift()}\n`) : stdin.end()));
    return write(chunk);
  };
  const cli = {
    stdin,
    stdout: capture(),
    stderr,
    env: {},
    cwd: '.',
    catchInterrupts: () => new AbortController().signal,
  };
  // The answers come back as the rejection, since no run is needed here.
  const answers = await attend(cli, {}, async ({ consent }) =>
    Promise.reject(await Promise.all([consent?.(['flask']), consent?.(['rich'])])),
  ).catch((given) => given);
  return { answers, questions: stderr.text.split('[y/N]').length - 1 };
}

test.each([
  ['yes, then no', true, ['Y', 'n'], [true, false], 2],
  ['Enter alone is no, and ends the asking', true, [''], [false, false], 1],
  ['the end of input is no', true, [], [false, false], 1],
  ['a pipe is never asked', false, ['y'], [undefined, undefined], 0],
])('consent: %s', async (_title, terminal, typed, answers, questions) => {
  expect(await ask(terminal, typed)).toEqual({ answers, questions });
});
