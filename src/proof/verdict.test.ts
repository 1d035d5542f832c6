import { expect, it } from 'vitest';
import { evidenceOf } from '../../test/support/evidence.js';
import { judge } from './verdict.js';

it.each<[Parameters<typeof evidenceOf>[0], string, string]>([
  [{ 'example:1': 'pass', 'probe:start': 'pass' }, 'passed', "the user's expected results (1 example)"],
  [{ 'case:a': 'pass', 'test:b': 'pass' }, 'passed', "the Tester's expected results (2 model-written tests)"],
  [{ 'own:a': 'pass' }, 'passed', "the Programmer's own"],
  [{ 'static:syntax': 'pass', 'probe:start': 'pass' }, 'unproven', 'no behaviour was confirmed'],
  [{}, 'unproven', 'no behaviour was confirmed'],
  [{ 'example:1': 'pass', 'probe:start': 'not-run' }, 'unproven', '1 check could not be run (probe:start)'],
  [{ 'example:1': 'pass', 'case:a': 'fail' }, 'unproven', 'still disagrees (case:a)'],
  [{ 'case:a': { errorType: 'ValueError' } }, 'unproven', 'case:a [ValueError]'],
  [{ 'case:a': { errorType: 'NameError' } }, 'failed', 'NameError'],
  [{ 'case:a': { errorType: 'NameError', detail: 'File "<string>", line 1' } }, 'unproven', 'disagrees'],
  [{ 'test:a': { errorType: 'NameError' } }, 'unproven', 'disagrees'],
  [{ 'example:1': 'pass', 'static:placeholders': 'fail' }, 'failed', 'static:placeholders'],
  [{ 'user:test': 'fail', 'probe:start': 'fail', 'case:a': 'pass' }, 'failed', '2 checks fail'],
])('%j is %s', (checks, verdict, reason) => {
  expect(judge(evidenceOf(checks))).toEqual({ verdict, reason: expect.stringContaining(reason) });
});
