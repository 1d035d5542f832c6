import { expect, it } from 'vitest';
import { evidenceOf } from '../../test/support/evidence.js';
import { judge } from './verdict.js';

const seen = { status: 'pass', caught: { fault: 'any' } } as const;
const spec = { author: 'rule' as const, unchecked: [], refactoring: false };

it.each<[Parameters<typeof evidenceOf>[0], string, string]>([
  [{ 'example:1': seen, 'probe:start': 'pass' }, 'passed', "the user's expected results (1 example)"],
  [{ 'case:a': seen, 'test:b': seen }, 'passed', "the Tester's expected results (2 model-written tests)"],
  [{ 'example:1': seen, 'test:a': { status: 'not-run', flaky: true } }, 'passed', '1 example'],
  [{ 'test:a': seen, 'test:b': 'pass' }, 'passed', '(2 model-written tests). 1 of them was seen to fail'],
  [{ 'example:1': 'pass' }, 'unproven', 'no check was seen to fail'],
  [{ 'own:a': 'pass' }, 'unproven', "only the Programmer's own"],
  [{ 'static:syntax': 'pass', 'probe:start': 'pass' }, 'unproven', 'No behaviour was confirmed'],
  [{}, 'unproven', 'No behaviour was confirmed'],
  [{ 'example:1': 'pass', 'probe:start': 'not-run' }, 'unproven', '1 check could not be run (probe:start)'],
  [{ 'example:1': 'pass', 'case:a': 'fail' }, 'unproven', 'still disagrees (case:a)'],
  [{ 'case:a': { errorType: 'ValueError' } }, 'unproven', 'case:a [ValueError]'],
  [{ 'case:a': { errorType: 'NameError' } }, 'failed', 'NameError'],
  [{ 'case:a': { errorType: 'NameError', detail: 'File "<string>", line 1' } }, 'unproven', 'disagrees'],
  [{ 'test:a': { errorType: 'NameError' } }, 'unproven', 'disagrees'],
  [{ 'example:1': 'pass', 'static:placeholders': 'fail' }, 'failed', 'static:placeholders'],
  [{ 'user:test': 'fail', 'probe:start': 'fail', 'case:a': 'pass' }, 'failed', '2 checks fail'],
])('%j is %s', (checks, verdict, reason) => {
  const evidence = evidenceOf(checks);
  const confirming = evidence.results.filter(({ caught }) => caught);
  expect(judge({ evidence, spec, confirming, parts: [], wanting: [] })).toEqual({
    verdict,
    reason: expect.stringContaining(reason),
  });
});

it.each([
  [{}, 'raise --challenge-time'],
  [{ aimedAtAll: true }, 'give an example or a test of it'],
])('a part that is left after a challenge with %j asks to %s', (aim, cure) => {
  const unchecked = [{ path: 'a.py', line: 1, why: 'untried' }];
  const challenge = { tried: 1, caught: 1, survivors: [], unchecked, questions: [], ...aim };
  const evidence = { ...evidenceOf({ 'test:a': seen, 'test:b': 'pass' }), challenge };
  const part = { number: 2, text: 'It saves.', status: 'untested', checks: [], unconfirming: ['test:b'] };
  const assessed = { confirming: evidence.results.slice(0, 1), parts: [part], wanting: [part] };
  expect(judge({ evidence, spec: { ...spec, author: 'model' }, ...assessed }).reason).toContain(cure);
});
