import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { file, team } from '../../../../test/support/team.js';
import { evaluate } from '../evaluate.js';
import { calibrateJournal } from './index.js';
import { recordPool } from './pool.js';

const chain = fileURLToPath(new URL('../../../../bench/pool.yaml', import.meta.url));
const doubling = (id: string, split: string): string =>
  JSON.stringify({
    ...{ id, split, language: 'python' },
    requirement: `Double the ${split} argument.\n\n\`\`\`\n$ python3 main.py 3\n6\n\`\`\``,
    checks: [{ steps: [{ args: ['21'], stdout: '42\n' }] }],
  });
const program = (expression: string, u: number) => ({
  text: file('main.py', `import sys\nn = int(sys.argv[1])\nprint(${expression})`),
  probability: Math.exp(-u),
});

function setUp() {
  const crew = team({
    'sample.0': program('n * 2', 0.1),
    'sample.1': program('n * n - 3', 0.2),
    'sample.2': program('n + n', 0.3),
    'sample.3': program('n // 0', 0.4),
    'sample.4': { text: 'I cannot.', probability: Math.exp(-0.5) },
  });
  writeFileSync(join(crew.cwd, 'tasks.jsonl'), [doubling('a', 'tune'), doubling('b', 'report')].join('\n'));
  return { crew, options: { ...crew.options(), settings: { chain, model: 'openai:m' } } };
}

test('a pool holds numbers only, and is continued from its file on another machine or from the journal', async () => {
  const { crew, options } = setUp();
  const [entry] = await recordPool('tasks.jsonl', 'pool.jsonl', { ...options, split: ['tune'] });
  const rows = entry?.samples.map((one) => [one.temperature, one.u['mean-prob'], one.examples[0], ...one.hidden]);
  expect(rows).toEqual([
    [0, 0.1, true, true],
    [0.7, 0.2, true, false],
    [0.7, 0.3, true, true],
    [0.7, 0.4, false, false],
    [0.7, 0.5, expect.toBeOneOf([false, undefined]), false],
  ]);
  expect(entry?.samples.map(({ hiddenOutputs }) => hiddenOutputs[0])).toEqual([2, 3, 2, 0, 0]);
  expect(readFileSync(join(crew.cwd, 'pool.jsonl'), 'utf8')).not.toMatch(/Double|argv|"42|cannot/);

  const elsewhere = { ...options, home: join(crew.cwd, 'elsewhere') };
  const stop = new AbortController();
  const onEvent: typeof options.onEvent = (event) => {
    options.onEvent?.(event);
    if (event.type === 'ask' && event.key.includes('sample.1')) stop.abort();
  };
  const interrupted = recordPool('tasks.jsonl', 'pool.jsonl', { ...elsewhere, onEvent, signal: stop.signal });
  await expect(interrupted).rejects.toThrow('interrupted');
  const pool = await recordPool('tasks.jsonl', 'pool.jsonl', elsewhere);
  expect(pool.map(({ task, samples }) => [task, samples])).toEqual(['a', 'b'].map((id) => [id, entry?.samples]));
  expect(crew.calls).toHaveLength(10);

  const other = { ...options, settings: { chain, model: 'openai:other' } };
  await expect(recordPool('tasks.jsonl', 'pool.jsonl', other)).rejects.toThrow('another model');
});

test('hidden checks label each sample by its own code, apart from the labels of the next subtask', async () => {
  const { options } = setUp();
  await evaluate(['tasks.jsonl'], { ...options, out: 'results', split: ['tune'] });
  const labelled = async (more: object) => {
    const { profiles, skipped } = await calibrateJournal({ ...options, estimators: ['mean-prob'], ...more });
    const tenths = (scores: number[] = []): number[] => scores.map((u) => Math.round(u * 10));
    const [profile] = profiles;
    return [profile?.labels, tenths(profile?.scores.correct), tenths(profile?.scores.wrong), skipped.unlabelled];
  };
  expect(await labelled({})).toEqual(['next-subtask', [1, 2, 3], [4], 0]);
  expect(await labelled({ results: ['results'] })).toEqual(['hidden-checks', [1], [], 3]);
  expect(await labelled({ results: ['results'], tasks: ['tasks.jsonl'] })).toEqual([
    'hidden-checks',
    [1, 3],
    [2, 4],
    0,
  ]);
});
