import { expect, it } from 'vitest';
import { evidenceOf } from '../../test/support/evidence.js';
import { checksPass, compareEvidence, failsAsStated, failures } from './compare.js';

type Checks = Parameters<typeof evidenceOf>[0];

it.each<[string, Checks, Checks]>([
  [
    'an example outranks any number of tests',
    { 'example:1': 'pass', 'case:a': 'fail', 'case:b': 'fail' },
    { 'example:1': 'fail', 'case:a': 'pass', 'case:b': 'pass' },
  ],
  [
    'the test command outranks examples',
    { 'user:test': 'pass', 'example:1': 'fail' },
    { 'user:test': 'fail', 'example:1': 'pass' },
  ],
  [
    'code that parses wins, however much fails',
    { 'example:1': 'fail', 'example:2': 'fail', 'static:errors': 'fail' },
    { 'static:syntax': 'fail', 'static:packages': 'pass' },
  ],
  ['any code beats none', { 'static:syntax': 'fail' }, { 'static:program': 'fail' }],
  [
    'dropping the requested framework is no fix',
    { 'example:1': 'not-run', 'static:framework': 'pass' },
    { 'example:1': 'pass', 'static:framework': 'fail' },
  ],
])('%s', (_name, better, worse) => {
  expect(compareEvidence(evidenceOf(better), evidenceOf(worse))).toBeGreaterThan(0);
  expect(compareEvidence(evidenceOf(worse), evidenceOf(better))).toBeLessThan(0);
});

it("gives nothing for the Programmer's own tests, for deleting them, or for a check that was not run", () => {
  expect(compareEvidence(evidenceOf({ 'own:a': 'pass' }), evidenceOf({}))).toBe(0);
  expect(compareEvidence(evidenceOf({}), evidenceOf({ 'own:a': 'fail' }))).toBe(0);
  expect(compareEvidence(evidenceOf({ 'case:a': 'not-run' }), evidenceOf({ 'case:a': 'fail' }))).toBe(0);
});

it('lists causes before symptoms', () => {
  const evidence = evidenceOf({
    'own:a': 'fail',
    'case:a': 'fail',
    'example:1': 'fail',
    'example:2': 'pass',
    'static:errors': 'fail',
  });
  expect(failures(evidence).map(({ id }) => id)).toEqual(['static:errors', 'example:1', 'case:a', 'own:a']);
  expect(checksPass(evidence)).toBe(false);
  expect(checksPass(evidenceOf({ 'example:1': 'not-run' }))).toBe(true);
});

it.each([
  ['TypeError: s.trim is not a function\n    at parse (lib/parse.js:3:9)\n    at test/a.js:2:1', true],
  ['TypeError: lib.parse is not a function\n    at Context.<anonymous> (test/a.js:2:1)', false],
  ['  File "test_a.py", line 2, in test\n  File "a.py", line 5, in f\nNameError: name "n" is not defined', true],
  ["E  AttributeError: 'Cart' object has no attribute 'total'\n\ntests/test_a.py:4: AttributeError", false],
  ["AttributeError: module 'a' has no attribute 'f'", false],
])('a name that the old code lacks counts only where that code itself stumbles on it (%#)', (detail, counts) => {
  expect([failsAsStated({ detail }, true), failsAsStated({ detail }, false)]).toEqual([counts, false]);
});
