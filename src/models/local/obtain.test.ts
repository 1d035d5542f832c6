import { mkdir, readdir, readFile, utimes, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startHub } from '../../../test/support/local-hub.js';
import type { Progress } from '../../core/model.js';
import { chooseFiles, parseName } from './name.js';
import { findOnDisk, obtain } from './obtain.js';

const content = Buffer.from(Array.from({ length: 3000 }, (_, index) => index % 251));
const repos = { 'a/b': { 'b-Q8_0.gguf': 'eight', 'b-Q4_K_M.gguf': content } };

test('a model is downloaded once, with progress and the token, and then needs no network', async () => {
  const { modelsDir, requests } = await startHub(repos);
  vi.stubEnv('HF_TOKEN', 'secret');
  const progress: Progress[] = [];
  const path = await obtain('a/b', modelsDir, { onProgress: (each) => progress.push(each) });
  expect(await readFile(path)).toEqual(content);
  expect(progress).toContainEqual({ type: 'progress', label: 'Downloading b-Q4_K_M.gguf', done: 3000, total: 3000 });
  for (const name of ['a/b', 'a/b:q4_k_m', 'a/b:b-Q4_K_M.gguf', path]) {
    expect(await obtain(name, modelsDir, {})).toBe(path);
  }
  expect(requests.map(({ authorization }) => authorization)).toEqual(['Bearer secret', 'Bearer secret']);
});

test('dropped connections are continued while they bring something', async () => {
  const { modelsDir, faults, requests } = await startHub(repos);
  faults.bytesPerConnection = 1200;
  expect(await readFile(await obtain('a/b', modelsDir, {}))).toEqual(content);
  expect(requests.flatMap(({ range }) => range ?? [])).toEqual(['bytes=1200-', 'bytes=2400-']);
});

test.each([false, true])('a broken download is never found, and continues (ranges ignored: %s)', async (ignored) => {
  const { modelsDir, faults, requests } = await startHub(repos);
  faults.bytesLeft = 1000;
  await expect(obtain('a/b', modelsDir, {})).rejects.toThrow('broke off');
  expect(findOnDisk('a/b', modelsDir)).toBeUndefined();
  Object.assign(faults, { bytesLeft: undefined, ignoreRange: ignored });
  expect(await readFile(await obtain('a/b', modelsDir, {}))).toEqual(content);
  expect(requests.at(-1)?.range).toBe('bytes=1000-');
});

test('a file with the wrong hash is refused and removed', async () => {
  const { modelsDir, faults } = await startHub(repos);
  faults.corrupt = true;
  await expect(obtain('a/b', modelsDir, {})).rejects.toThrow('SHA-256');
  expect(await readdir(join(modelsDir, 'a/b'))).toEqual([]);
});

test('the lock of a killed process does not block for good', async () => {
  const { modelsDir } = await startHub(repos);
  await mkdir(join(modelsDir, 'a/b.lock'), { recursive: true });
  await utimes(join(modelsDir, 'a/b.lock'), 0, 0);
  expect(await readFile(await obtain('a/b', modelsDir, {}))).toEqual(content);
});

test('every part of a split model is fetched', async () => {
  const parts = { 'Q8_0/b-Q8_0-00001-of-00002.gguf': 'one', 'Q8_0/b-Q8_0-00002-of-00002.gguf': 'two' };
  const { modelsDir } = await startHub({ 'a/b': parts });
  const path = await obtain('a/b:Q8_0', modelsDir, {});
  expect(basename(path)).toBe('b-Q8_0-00001-of-00002.gguf');
  expect(findOnDisk('a/b:Q8_0', modelsDir)).toBe(path);
  expect(chooseFiles(Object.keys(parts).slice(0, 1), 'Q8_0')).toEqual([]);
});

test.each([
  ['a/b:Q8_1', { kind: 'usage', hint: expect.stringContaining('b-Q8_0.gguf') }],
  ['a/absent', { kind: 'setup', message: 'The model hub answered 404 for a/absent.' }],
  ['absent.gguf', { kind: 'setup', message: `There is no model file at ${resolve('absent.gguf')}.` }],
  ['qwen', { kind: 'usage' }],
  ['../b', { kind: 'usage' }],
])('%s is refused', async (name, error) => {
  const { modelsDir } = await startHub(repos);
  await expect(obtain(name, modelsDir, {})).rejects.toMatchObject(error);
});

test('a folder that cannot be written is a set-up error', async () => {
  const { modelsDir } = await startHub(repos);
  await writeFile(join(modelsDir, 'a'), '');
  await expect(obtain('a/b', modelsDir, {})).rejects.toMatchObject({ kind: 'setup' });
});

test('names are told apart', () => {
  expect(parseName('models/x.gguf')).toEqual({ path: resolve('models/x.gguf') });
  expect(parseName('a/b:dir/x.gguf')).toEqual({ repo: 'a/b', variant: 'dir/x.gguf' });
  expect(chooseFiles(['mmproj-F16.gguf', 'b-BF16.gguf', 'model-F16.gguf'], 'F16')).toEqual(['model-F16.gguf']);
});
