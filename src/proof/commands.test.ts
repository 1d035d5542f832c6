import { expect, test } from 'vitest';
import { failuresIn } from '../toolchains/run-command.js';
import type { Command } from '../toolchains/units.js';
import { ownCheck } from './commands.js';

const ended = 'It did not finish within the time limit.';

/** Each run is its output; empty output is a pass. */
async function outcome(before: string, after: string[], request = '', checks: Command['checks'] = 'tests') {
  const ran = async (output = '') => ({
    passed: output === '',
    output,
    failures: failuresIn(output, checks),
    cutShort: output.endsWith(ended),
  });
  const trial = {
    given: false,
    request,
    changed: [],
    withdraws: () => false,
    before: () => ran(before),
    after: () => ran(after.shift()),
  };
  const { status, compares } = await ownCheck({ dir: '.', checks, line: 'test' }, trial);
  return compares ? `${status}, and proves something` : status;
}
const [a, b] = ['FAILED t.py::test_a - x\n', 'FAILED t.py::test_b - y\n'];

test.each([
  ['all pass throughout', '', [''], 'pass'],
  ['a failure is mended', a, [''], 'pass, and proves something'],
  ['an old failure stays', a, [a], 'pass'],
  ['a new failure comes twice', a, [a + b, a + b], 'fail'],
  ['a new failure comes once', a, [a + b, a], 'pass'],
  ['each run breaks off at another test', a, [b + ended, a + ended], 'fail'],
  ['the runner now crashes', a, ['Segmentation fault', 'Segmentation fault'], 'fail'],
  ['the runner never worked', 'no database', ['no database'], 'not-run'],
  ['no test file ever loaded', 'ERROR t.py', ['ERROR t.py'], 'not-run'],
  ...[
    'FAIL a.test.js\n  ● Test suite failed to run',
    ' FAIL  a.test.ts [ a.test.ts ]',
    'not ok 1 - a.test.js',
    'FAIL\tshop/cart [setup failed]',
  ].map((output): [string, string, string[], string] => [
    `only ${JSON.stringify(output)}`,
    output,
    [output],
    'not-run',
  ]),
])('%s', async (_name, before, after, expected) => {
  expect(await outcome(before, after)).toBe(expected);
});

test('an old failure counts where the request names it', async () => {
  expect(await outcome(a, [a, a], 'test_a is red')).toBe('fail');
  expect(await outcome(a, [a, a], 'test_all is red')).toBe('pass');
});

test('a type error that only moved is not new, but a second like it is', async () => {
  const error = (line: number): string => `a.ts(${line},1): error TS2304: Cannot find name 'x'.\n`;
  expect(await outcome(error(1), [error(9)], '', 'types')).toBe('pass');
  expect(await outcome(error(1), [error(1) + error(9)], '', 'types')).toBe('fail');
});

// A runner that is ended part-way has named the failures so far, and never reached the other tests.
test.each([
  ['hangs after an old failure', a, a + ended, 'fail'],
  ['hangs before it reaches an old failure', a + b, a + ended, 'fail'],
  ['hung before the change as well', a + ended, a + ended, 'not-run'],
  ['hung before the change, and now does so sooner', a + b + ended, a + ended, 'not-run'],
  ['hung before the change, and now has a new failure', a + ended, a + b + ended, 'fail'],
  ['hung before the change, and no longer does', a + ended, a, 'pass'],
])('a runner that %s', async (_name, before, after, expected) => {
  expect(await outcome(before, [after, after])).toBe(expected);
});

test('a runner that hangs only once proves nothing by the tests that it did not reach', async () => {
  expect(await outcome(a + b, [a + ended, a + b])).toBe('pass');
});
