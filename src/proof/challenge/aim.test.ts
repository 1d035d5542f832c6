import { expect, test, vi } from 'vitest';
import { aimAtParts } from './aim.js';
import { openCredit } from './credit.js';

/** Each test, with the faults that it fails on. */
const noticing: Record<string, string[]> = {
  '[1, 2] a thing that is put stays': ['put'],
  '[1, 2] a thing that is put has an owner': ['put'],
  '[2] a stranger takes nothing': ['take'],
};
const results = Object.keys(noticing).map((id) => ({ id, test: id, kind: 'test', file: 'all.txt', status: 'pass' }));

vi.mock('../checks.js', () => ({
  runTestFiles: async (_kind: string, _paths: string[], { edits }: { edits: Map<string, string> }) =>
    results.map((one) =>
      noticing[one.id]?.includes(edits.get('main.py') ?? '')
        ? { ...one, status: 'fail', errorType: 'test-failure', detail: `AssertionError: ${one.id}` }
        : one,
    ),
}));

test('a part is confirmed by a test of its own, though one of several parts fails sooner', async () => {
  const mutants = ['put', 'take'].map((fault, at) => ({
    ...{ fault, path: 'main.py', line: at + 1, block: at + 1, isCoarse: true },
    edits: () => new Map([['main.py', fault]]),
  }));
  const round = {
    after: new Map([['main.py', 'put\ntake']]),
    request: { suite: { files: {} } },
    workspace: { read: async () => new Map() },
  };
  const stage = { with: (staging: object) => staging, leftMs: () => 60_000 };
  const credit = openCredit(results as never, new Map());
  await aimAtParts(round as never, results as never, mutants, stage as never, credit, async () => true);
  expect(credit.of('[2] a stranger takes nothing')?.fault).toBe('take');
});
