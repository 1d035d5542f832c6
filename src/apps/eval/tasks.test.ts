import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { groupBy } from '../../papers/statistics.js';
import { selectTasks } from './select.js';
import { type EvalTask, readTasks } from './tasks.js';

const dir = mkdtempSync(join(tmpdir(), 'surefoot-tasks-'));
afterAll(() => rmSync(dir, { recursive: true }));

function read(name: string, content: string | Buffer): Promise<EvalTask[]> {
  writeFileSync(join(dir, name), content);
  return readTasks([join(dir, name)]);
}

const csv = 'Name,Description,Category\nClock,"Shows, and says ""tick"".\nCafé.",Tools\nClock,Another,Games\n';
const line = (more: object = {}): string =>
  JSON.stringify({ id: 'a', requirement: 'Add.', language: 'python', ...more });

test('a CSV file gives tasks, with repeated names told apart', async () => {
  expect(await read('a.csv', csv)).toMatchObject([
    { id: 'Clock', tier: 'Tools', requirement: 'Shows, and says "tick".\nCafé.', checks: [] },
    { id: 'Clock#2', tier: 'Games' },
  ]);
});

const semicolons = 'Name;Description;Category\nClock;"Shows, and says ""tick"".\nCafé.";Tools\nClock;Another;Games\n';
test.each([
  ['a BOM and CRLF', `\uFEFF${csv.replaceAll('\n', '\r\n')}`],
  ['semicolons', semicolons],
  ['tabs', semicolons.replaceAll(';', '\t')],
  ['a line that names the separator', `sep=;\n${semicolons}`],
  ['a title above the header', `My tasks, 2024\n\n${semicolons}`],
  ['empty rows', `${csv},,\n  \n\n`],
  ['another case of heading', csv.replace('Name,Description', ' NAME ,description')],
])('and the same with %s', async (_name, text) => {
  expect(await read('b.CSV', text)).toEqual(await read('a.csv', csv));
});

test.each([
  ['a.csv', 'Title,Text\nx,y', 'Name and Description'],
  ['a.csv', 'Name,Description\nx,', 'Line 2, requirement'],
  ['a.csv', 'Name,Description\nx,one, two', 'line 2'],
  ['a.csv', Buffer.from(csv, 'latin1'), 'not UTF-8'],
  ['a.jsonl', '\n', 'no task'],
  ['a.jsonl', `${line()}\n{`, 'Line 2 is not JSON'],
  ['a.jsonl', `${line()}\n${line()}`, 'already taken'],
  ['a.jsonl', line({ checks: [{ steps: [{ stdot: '1' }] }] }), 'Did you mean "stdout"'],
  ['a.jsonl', line({ checks: [{ steps: [] }] }), 'checks[0].steps'],
  ['a.jsonl', line({ language: 'go', checks: [{ steps: [{}] }] }), 'needs one of python'],
  ['a.jsonl', line({ base: { '../x': '' } }), 'relative paths'],
])('%s with %j is refused', async (name, content, message) => {
  await expect(read(name, content)).rejects.toMatchObject({ kind: 'usage', message: expect.stringContaining(message) });
});

test('the hash follows the content of a task, not its labels', async () => {
  const hash = async (more: object): Promise<string | undefined> => (await read('a.jsonl', line(more)))[0]?.hash;
  expect(await hash({ tier: 'x', split: 'y' })).toBe(await hash({}));
  expect(await hash({ checks: [{ steps: [{}] }] })).not.toBe(await hash({}));
});

const pool = Array.from({ length: 100 }, (_, at) => ({
  id: `t${at}`,
  tier: at < 60 ? 'tiny' : at < 90 ? 'small' : 'large',
  split: at % 2 ? 'tune' : 'report',
}));

test('a sample is stratified, seeded, blind to the order of the file, and inside any larger one', () => {
  const sample = selectTasks(pool, { sample: 10 });
  const sizes = [...groupBy(sample, ({ tier }) => tier)].map(([tier, members]) => [tier, members.length]);
  expect(Object.fromEntries(sizes)).toEqual({ tiny: 6, small: 3, large: 1 });
  expect(selectTasks(pool.toReversed(), { sample: 25 }).slice(0, 10)).toEqual(sample);
  expect(selectTasks(pool, { sample: 10, sampleSeed: 1 })).not.toEqual(sample);
});

test('filters combine, and a misspelt one is named', () => {
  expect(selectTasks(pool, { tier: ['large', 'small'], split: ['tune'] })).toHaveLength(20);
  expect(() => selectTasks(pool, { tier: ['tiny', 'smal'] })).toThrow('Did you mean "small"');
  expect(() => selectTasks(pool, { tier: ['large'], id: ['t0'] })).toThrow('No task passes');
});
