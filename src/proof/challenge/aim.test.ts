import { expect, test, vi } from 'vitest';
import { aimAtParts } from './aim.js';
import { openCredit } from './credit.js';

const { runTestFiles } = vi.hoisted(() => ({ runTestFiles: vi.fn() }));
vi.mock('../checks.js', () => ({ runTestFiles }));
// A test file becomes the list of its skipped tests.
vi.mock('../../toolchains/index.js', async (original) => ({
  ...(await original<object>()),
  languageOfPath: () => ({
    skipTests: async (_path: string, _text: string, skipped: Map<string, string>) =>
      JSON.stringify([...skipped.keys()]),
  }),
}));

const mutantOf = (fault: string, at: number) => ({
  ...{ fault, path: 'main.py', line: at + 1, block: at + 1, isCoarse: true },
  edits: () => new Map([['main.py', fault]]),
});

/** `noticing` has each test, with the faults that it fails on. `own` are those that are guessed to be part 2's. */
async function aimed(
  noticing: Record<string, string[]>,
  faults: string[],
  own: string[] = [],
  error = 'AssertionError',
) {
  const results = Object.keys(noticing).map((id) => ({ id, test: id, kind: 'test', file: 'all.txt', status: 'pass' }));
  runTestFiles.mockImplementation(async (_kind, _paths, { edits }) =>
    results
      .filter(({ id }) => !JSON.parse(edits.get('all.txt')).includes(id))
      .map((one) =>
        noticing[one.id]?.includes(edits.get('main.py'))
          ? {
              ...one,
              status: 'fail',
              errorType: 'test-failure',
              detail: `${own.includes(edits.get('main.py')) ? error : 'AssertionError'}: ${one.id}`,
            }
          : one,
      ),
  );
  const round = {
    after: new Map([['main.py', faults.join('\n')]]),
    request: { suite: { files: {} } },
    workspace: { read: async () => new Map() },
  };
  const stage = { with: (staging: object) => staging, leftMs: () => 60_000 };
  const credit = openCredit(results as never, new Map([[2, own.map((fault, at) => mutantOf(fault, at + 10))]]));
  await aimAtParts(round as never, results as never, faults.map(mutantOf), stage as never, credit, async () => true);
  return credit;
}

test('a part is confirmed by a test of its own, though one of several parts fails sooner', async () => {
  const noticing = {
    '[1, 2] a thing that is put stays': ['put'],
    '[1, 2] a thing that is put has an owner': ['put'],
    '[2] a stranger takes nothing': ['take'],
  };
  const credit = await aimed(noticing, ['put', 'take']);
  expect(credit.of('[2] a stranger takes nothing')?.fault).toBe('take');
});

test.each([
  ['most', ['count', 'show'], { fault: 'put', shared: true }],
  ['few', ['count'], undefined],
  ['none', [], undefined],
])(
  "a shared fault counts only if other parts' tests notice most of those that seemed the part's own: %s",
  async (_how, claimed, caught) => {
    const noticing = { '[1] the score is put': ['put', ...claimed], '[2] a guess wins': ['put'] };
    const credit = await aimed(noticing, ['put'], ['count', 'show', 'reset']);
    expect(credit.of('[2] a guess wins')).toEqual(caught && expect.objectContaining(caught));
  },
);

test("a fault that only crashes another part's test is not noticed by it", async () => {
  const noticing = { '[1] the score is put': ['put', 'count', 'show'], '[2] a guess wins': ['put'] };
  const credit = await aimed(noticing, ['put'], ['count', 'show', 'reset'], 'KeyError');
  expect(credit.of('[2] a guess wins')).toBeUndefined();
});
