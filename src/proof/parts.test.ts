import { expect, it } from 'vitest';
import { evidenceOf } from '../../test/support/evidence.js';
import type { Case, CheckResult, PartClaim } from '../core/evidence.js';
import { splitParts } from '../spec/parts.js';
import { emptySpec } from '../spec/spec.js';
import { assessParts, partsOf } from './parts.js';

const requirement = '`add TEXT` prints `saved N`. `undo` prints `reverted`. `wipe` prints `erased`. It is quick.';
const files = new Map([
  ['main.py', 'add saved undo reverted'],
  ['README.md', 'wipe erased'],
]);
const steps = [{ command: 'python main.py add tea', stdout: 'saved 1\n' }];
const cases: Case[] = [{ id: 'example:1', source: 'example', title: '', files: {}, steps }];
const parts = splitParts(requirement).map((text, at) => ({
  text,
  number: at + 1,
  kind: 'behaviour' as const,
  tests: [],
}));
const spec = { ...emptySpec({ language: 'python', entry: 'main.py', kind: 'command' }), parts };
const seen = { status: 'pass', caught: { fault: 'any' } } as const;

const assess = (checks: Parameters<typeof evidenceOf>[0], claims: PartClaim[] = []): string[] =>
  assessParts({ spec, requirement, files, cases, results: evidenceOf(checks).results, claims }).parts.map(
    ({ status, checks }) => [status, ...checks].join(' '),
  );

it('goes by the literals of a part where there is no review', () => {
  expect(assess({ 'example:1': seen })).toEqual(['confirmed example:1', 'untested', 'missing', 'unassessed']);
  expect(assess({ 'example:1': 'pass' })[0]).toBe('untested');
  expect(assess({ 'example:1': 'fail' })[0]).toBe('untested');
});

it('believes a claim only if its check passes and was seen to fail', () => {
  const checks = { 'case:a': seen, 'case:b': 'fail', 'case:c': 'pass' } as const;
  const claimed = (present: boolean, ...ids: string[]) => assess(checks, [{ part: 4, present, checks: ids }])[3];
  expect(claimed(true, 'case:a')).toBe('confirmed case:a');
  expect(claimed(true, 'case:a', 'case:b')).toBe('untested');
  expect(claimed(true, 'case:c', 'case:invented')).toBe('untested');
  expect(claimed(false)).toBe('missing');
});

it.each(['speed > [4] is quick', 'T.test_part_4_quick', 'TestPart4Quick'])('ties the test %s to its part', (test) => {
  expect(assess({ 'test:a': { ...seen, test }, 'test:b': { ...seen, test: 'test_sizes[4]' } })[3]).toBe(
    'confirmed test:a',
  );
});

it('takes a test of two parts for proof only of one that a review has found', () => {
  const checks = { 'test:a': { ...seen, test: '[2, 4] is quick' } };
  expect(assess(checks)[3]).toBe('untested');
  expect(assess(checks, [{ part: 4, present: true, checks: [] }])[3]).toBe('confirmed test:a');
});

it.each(['[6, 7] kept', 'store > [6] [7] kept', 'T.test_part_6_and_7_kept', 'test_part_6_part_7', 'TestPart6_7_Kept'])(
  'ties %s to both of its parts',
  (test) => expect(partsOf({ test } as CheckResult)).toEqual([6, 7]),
);
