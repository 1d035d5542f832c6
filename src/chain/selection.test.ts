import { expect, test } from 'vitest';
import { evidenceOf } from '../../test/support/evidence.js';
import { blobsInMemory } from '../journal/blobs.js';
import { openWorkspace } from '../project/workspace.js';
import type { Context } from './context.js';
import { weigh } from './selection.js';
import type { Candidate } from './state.js';

const workspace = openWorkspace(blobsInMemory());
const context = { task: { requirement: 'Print a tenth, and at most 50.' }, effects: { workspace } } as Context;

async function candidate(code: string, checks: Parameters<typeof evidenceOf>[0], more: Partial<Candidate> = {}) {
  const snapshot = await workspace.write({}, [['main.py', code]]);
  return { snapshot, history: [], evidence: evidenceOf(checks), packages: [], review: null, uncertainty: 1, ...more };
}

test('a revision gives up a passing check only for one of more authority', async () => {
  const best = await candidate('a', { 'example:1': 'fail', 'case:a': 'pass', 'case:b': 'fail', 'case:c': 'fail' });
  const history = [{ snapshot: best.snapshot, message: '', author: '' }];
  const revised = async (checks: Parameters<typeof evidenceOf>[0]) =>
    (await weigh(await candidate('b', checks, { history }), best, context)).kept;
  expect(await revised({ 'example:1': 'fail', 'case:a': 'fail', 'case:b': 'pass', 'case:c': 'pass' })).toBe(false);
  expect(await revised({ 'example:1': 'pass', 'case:a': 'fail', 'case:b': 'fail', 'case:c': 'fail' })).toBe(true);
});

test('a surer second reply does not win if it drops a stated rule', async () => {
  const first = await candidate('print(min(50, n // 10))', { 'example:1': 'pass' });
  const second = (code: string) => candidate(code, { 'example:1': 'pass' }, { uncertainty: 0 });
  expect(await weigh(await second('print(n // 10)'), first, context)).toMatchObject({
    kept: false,
    reason: expect.stringContaining('50'),
  });
  expect((await weigh(await second('print(min(n // 10, 50))'), first, context)).kept).toBe(true);
});
