import { expect, test } from 'vitest';
import { noSandbox } from '../sandbox/on-host.js';
import { failuresIn, runCommand } from './run-command.js';

const project = { dir: '/nowhere', files: new Map(), entry: '', packages: [] };

test.each([
  ['exit 1', false],
  ['kill -SEGV $$', true],
  ['yes', true],
])('whether %j was cut short', async (line, cutShort) => {
  const box = await noSandbox.open({ project: '', limits: { outputBytes: 1000 } });
  const ran = await runCommand(box, project, { dir: '.', checks: 'tests', line }).finally(box.close);
  expect(ran).toMatchObject({ passed: false, cutShort });
});

test.each([
  ['FAIL: test_a (m.T.test_a)', 'test_a (m.T.test_a)'],
  ['not ok 3 - adds\nnot ok 4 - later # TODO', 'adds'],
  [' FAIL  a.test.ts > sum > adds', 'a.test.ts > sum > adds'],
  ['  ● sum › adds', 'sum › adds'],
  ['  1) adds\n  1 failing\n\n  1) sum\n       adds:\n     Error: no', 'sum adds'],
  ['--- FAIL: TestAdd (0.00s)', 'TestAdd'],
  ['test sum::adds ... FAILED', 'sum::adds'],
])('reads %j', (output, name) => {
  expect(failuresIn(output, 'tests').map((failure) => failure.name)).toEqual([name]);
});

test.each([
  ['# m [m.test]\nm.go:4:9: undefined: w\nFAIL\tm [build failed]\nFAIL', 'm.go:4:9: undefined: w'],
  ['test a ... FAILED\ntest b ... ok\n\nfailures:\n\n---- a stdout ----\nleft: 1\n\nfailures:\n    a', 'left: 1'],
  ['___ ERROR collecting t.py ___\nE   NameError: w\n===== short =====\nERROR t.py\n1 error', 'E   NameError: w'],
])('finds the cause in %j', (output, cause) => {
  expect(failuresIn(output, 'tests').map(({ lines }) => lines.slice(1))).toEqual([[cause]]);
});
