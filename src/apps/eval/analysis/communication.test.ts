import { expect, test } from 'vitest';
import { evidenceOf } from '../../../../test/support/evidence.js';
import type { RunEvent } from '../../../core/events.js';
import { hashValue } from '../../../core/hash.js';
import type { Snapshot } from '../../../core/snapshot.js';
import { addCommunication, analyseCommunication } from './index.js';
import { categoryOf } from './rules.js';

const effect = { request: '', ms: 0 };
const usage = { promptTokens: 0, completionTokens: 0, cachedTokens: 0, estimated: false, costUsd: 0 };
const step = (key: string, kind: string): RunEvent => ({ type: 'step.started', key, kind, name: kind });
const said = (key: string, kind: string, text: string, role = 'reviewer'): RunEvent[] => [
  step(key, kind),
  {
    ...{ type: 'ask', key: `${key}/turn.0/assistant`, role, model: '', temperature: 0, messages: '', ...effect },
    result: { text, finish: 'stop', usage, tokens: null },
  },
];
const version = (hash: string): Snapshot => (hash ? { 'main.py': { hash, executable: false } } : {});
const revised = (from: string, to: string): RunEvent => ({
  type: 'revision',
  key: '',
  parent: version(from),
  snapshot: version(to),
  paths: [],
  origins: [],
});
const checked = (key: string, code: string, errorType?: string): RunEvent[] => [
  step(key, 'check'),
  { type: 'check', key, ...effect, result: evidenceOf({ 'probe:start': errorType ? { errorType } : 'pass' }) },
  { type: 'candidate', key, snapshot: hashValue(version(code)), kept: true, reason: '' },
];

const run = [
  ...said('design/technology', 'discuss', '<think>a bug, an error</think>Python, with no framework.'),
  ...said('coding/writing', 'write', 'main.py\n```python\nimport sys\nprint(sys.argv)\n```'),
  step('testing/review', 'repeat'),
  ...said('testing/review/repeat.0/comment', 'review', '- os is never imported\n- save() is not implemented'),
  ...said('testing/review/repeat.1/comment', 'review', '<INFO> Finished'),
  ...said('testing/review/repeat.1/dispute', 'review', 'KEEP the test', 'tester'),
  ...said('documenting/manual', 'write', 'manual.md\n````markdown\nThe manual says how to install it.\n````'),
  // Two fresh samples. Each is then repaired, the second in two revisions.
  ...[revised('', 'a'), ...checked('coding/tries/sample.0/check', 'a', 'NameError')],
  ...[revised('', 'b'), ...checked('coding/tries/sample.1/check', 'b', 'constructor')],
  ...[revised('a', 'c'), ...checked('testing/repair/repeat.0/check', 'c', 'wrong-output')],
  ...[revised('b', 'd'), revised('d', 'e'), ...checked('testing/repair/repeat.1/check', 'e')],
];

test('utterances, findings and errors are counted where they belong', () => {
  expect(JSON.stringify(analyseCommunication(run))).toBe(
    JSON.stringify({
      runs: 1,
      utterances: 6,
      languages: { natural: 5, programming: 1 },
      topics: { technology: 1, other: 2, testing: 1, documentation: 1 },
      subtasks: {
        'design/technology': { natural: 1 },
        'coding/writing': { programming: 1 },
        'testing/review': { natural: 3 },
        'documenting/manual': { natural: 1 },
      },
      reviews: { 1: { 'missing import': 1, 'not implemented': 1 }, 2: { approved: 1 } },
      errors: { NameError: 1, constructor: 1, 'wrong-output': 1, 'no error': 1 },
      flow: { NameError: { 'wrong-output': 1 }, constructor: { 'no error': 1 } },
    }),
  );
});

test('a step that is done again after a resume counts once', () => {
  expect(analyseCommunication([...run, ...run])).toEqual(analyseCommunication(run));
});

test('runs add up, also after a trip through JSON', () => {
  const one = analyseCommunication(run);
  const sum = addCommunication([one, JSON.parse(JSON.stringify(one))]);
  expect([sum.runs, sum.utterances, sum.languages.natural, sum.reviews[2]]).toEqual([2, 12, 10, { approved: 2 }]);
  expect(Object.values(sum.flow)).toEqual([{ 'wrong-output': 2 }, { 'no error': 2 }]);
  expect(one.utterances).toBe(6);
});

test.each([
  ['The most important fault is an infinite loop in run().', 'endless loop'],
  ['The draw method is not yet implemented.', 'not implemented'],
  ['score is not defined before use', 'undefined name'],
  ['Missing: an undo command', 'missing feature'],
  ['It is blue.', 'other'],
])('%j is a finding of the kind %j', (finding, category) => {
  expect(categoryOf(finding)).toBe(category);
});
