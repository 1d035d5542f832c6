import { expect, test, vi } from 'vitest';
import { startHub } from '../../../test/support/local-hub.js';
import { profileOf, threadsFor } from './engine.js';
import { describeLocalModel, openLocalModel } from './index.js';

vi.mock('node-llama-cpp', () => {
  throw new Error('not installed');
});

test('without the engine, opening is a set-up error, describing says so, and neither asks the hub', async () => {
  const { modelsDir, requests } = await startHub({});
  await expect(openLocalModel('a/b', { modelsDir })).rejects.toMatchObject({
    kind: 'setup',
    hint: expect.stringContaining('npm install'),
  });
  expect(await describeLocalModel(undefined, { modelsDir })).toMatchObject({
    engine: { installed: false },
    name: expect.stringContaining('Qwen3'),
    onDisk: false,
  });
  expect(requests).toEqual([]);
});

test.each([
  [2, 2, 2],
  [1, 2, 2],
  [8, 16, 8],
  [32, 3, 3],
])('%i cores and %i usable CPUs give %i threads', (cores, cpus, threads) => {
  expect(threadsFor(cores, cpus)).toBe(threads);
});

test('the profile follows the size and the window', () => {
  expect(profileOf('x', 1.7e9, 8192)).toMatchObject({ strength: 'weak', outputLimit: 2048 });
  expect(profileOf('x', 8e9, 32_768)).toMatchObject({ strength: 'capable', outputLimit: 8192 });
  expect(profileOf('x', 4e9, 1000).outputLimit).toBe(500);
});
