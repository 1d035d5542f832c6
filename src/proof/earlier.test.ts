import { expect, test } from 'vitest';
import type { CheckResult } from '../core/evidence.js';
import { emptySpec } from '../spec/spec.js';
import { earlierParts } from './earlier.js';

const titles = [['a.js::adds'], ['a.js::removes'], ['b.js::was renamed'], ['c.js::is never run'], []];
const spec = {
  ...emptySpec({ language: 'javascript', entry: 'main.js', kind: 'server' }),
  parts: titles.map((tests, number) => ({
    number,
    text: '',
    kind: 'behaviour' as const,
    earlier: true as const,
    tests,
  })),
};
const statuses = (suite: Partial<CheckResult>) =>
  earlierParts(spec, [{ kind: 'suite', ...suite } as CheckResult]).map(({ status }) => status);

test('an earlier part holds only if its own tests ran and passed', () => {
  const tests = [
    { file: 'a.js', name: 'adds', status: 'pass' },
    { file: 'a.js', name: 'removes', status: 'fail' },
    { file: 'b.js', name: 'has a new name', status: 'pass' },
  ] as const;
  expect(statuses({ status: 'fail', tests: [...tests] })).toEqual([
    'holds',
    'broken',
    'holds',
    'unchecked',
    'unchecked',
  ]);
});

test('a runner that names no tests speaks for all of them, if it passes', () => {
  expect(statuses({ status: 'pass' })).toEqual(['holds', 'holds', 'holds', 'holds', 'unchecked']);
  expect(new Set(statuses({ status: 'not-run' }))).toEqual(new Set(['unchecked']));
});
