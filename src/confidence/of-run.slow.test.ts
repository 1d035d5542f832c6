import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { file, team } from '../../test/support/team.js';
import { confidenceText, doubtLines } from '../apps/cli/view/confidence.js';
import type { Style } from '../apps/cli/view/style.js';
import { fixesIn } from '../papers/gate/calibration/fixes.js';
import { withStore } from '../run/host.js';
import { runConfidence } from '../run/inspect.js';
import { confidenceOf } from './of-run.js';

const chain = `format: 1
phases:
  - name: coding
    steps:
      - { kind: write, assistant: programmer, prompt: Write it. }
      - { kind: write, name: fix, assistant: programmer, prompt: Fix it. }
`;
const plain = new Proxy({}, { get: () => String }) as Style;
const filler = Array.from({ length: 8 }, (_, n) => `print(${n})\n`).join('');
const program = (call: string): string => file('main.py', `${filler}print(abs(-1))\nprint(${call}(1, 2))`);
const first = { text: program('min'), probability: (word: string) => ({ abs: 0.4, min: 0.2 })[word] ?? 0.99 };

async function built(fix: string, probability?: (word: string) => number) {
  const crew = team({ fix: { text: fix, probability }, write: probability ? first : first.text });
  writeFileSync(join(crew.cwd, 'chain.yaml'), chain);
  const { run } = await crew.build('Print some numbers.', { settings: { chain: 'chain.yaml' } });
  return { crew, run, map: await runConfidence(run, crew) };
}

test.each([
  ['a rewrite', program('max')],
  ['an edit', file('main.py', '<<<<<<< SEARCH\nprint(min(1, 2))\n=======\nprint(max(1, 2))\n>>>>>>> REPLACE')],
])('confidence is carried through %s', async (_how, fix) => {
  const { crew, run, map } = await built(fix, (word) => (word === 'max' ? 0.6 : 1));
  expect(map.files.map(({ path }) => path)).toEqual(['main.py']);
  expect(doubtLines(map.review, plain)).toEqual([
    'main.py:9  print(abs(-1))\n    40% sure of `abs`',
    'main.py:10  print(max(1, 2))\n    60% sure of `max`',
  ]);
  expect(confidenceText(map, plain)).toContain('    8  99%   print(7)\n    9  40% ! print(abs(-1))');

  await withStore(crew, async (store) => {
    const [earlier] = await crew.events(run, 'revision');
    const { review } = await confidenceOf(await store.events(run), store.blobs, earlier?.snapshot);
    expect(review.map(({ text }) => text)).toEqual(['print(min(1, 2))', 'print(abs(-1))']);
    expect(await fixesIn(store)).toEqual([{ run, lines: 10, changed: 1, hit: true, chance: expect.closeTo(0.5) }]);
  });
});

test('a fix to a line that the model was sure of is a miss', async () => {
  const { crew } = await built(program('min').replace('print(7)', 'print(70)'), () => 1);
  expect(await withStore(crew, fixesIn)).toMatchObject([{ changed: 1, hit: false }]);
});

test('without probabilities every line is unmeasured', async () => {
  const { crew, map } = await built(program('max'));
  expect(map).toMatchObject({ measured: false, review: [] });
  expect(confidenceText(map, plain)).toContain('unmeasured');
  expect(await withStore(crew, fixesIn)).toEqual([]);
});
