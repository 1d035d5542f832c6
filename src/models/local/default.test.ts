import { basename } from 'node:path';
import { expect, test, vi } from 'vitest';
import { type Repo, startHub } from '../../../test/support/local-hub.js';
import { tinyLlama } from '../../../test/support/local-safetensors.js';
import { chooseDefault, defaultFor, fallback, obtain, obtainDefault } from './obtain.js';

function hubWith(answer: Repo | number): ReturnType<typeof startHub> {
  const defaults = [0, 2 ** 40].map((memory) => [defaultFor(memory).split(':')[0], answer]);
  return startHub({ ...Object.fromEntries(defaults), [fallback]: tinyLlama() });
}

test('the default follows the memory', () => {
  expect(defaultFor(16 * 2 ** 30)).toContain('Qwen3-4B');
  expect(defaultFor(31.2 * 2 ** 30)).toContain('Qwen3-Coder-30B');
});

test('a default that is served is used', async () => {
  const { modelsDir } = await hubWith({ 'x-Q4_K_M.gguf': 'weights' });
  expect(basename((await obtainDefault(modelsDir, {})).path)).toBe('x-Q4_K_M.gguf');
});

test.each([403, 404])('after a %i the fallback is taken, remembered and said each time', async (status) => {
  const { modelsDir, requests } = await hubWith(status);
  const first = await obtainDefault(modelsDir, {});
  expect(first.name).toBe(fallback);
  requests.length = 0;
  const onProgress = vi.fn();
  expect(await obtainDefault(modelsDir, { onProgress })).toEqual(first);
  expect(requests).toEqual([]);
  expect(onProgress.mock.calls).toEqual([[{ type: 'notice', message: expect.stringMatching(/very small.*--model/) }]]);
});

test.each([401, 503])('a %i is an error, and is not remembered', async (status) => {
  const { modelsDir } = await hubWith(status);
  await expect(obtainDefault(modelsDir, {})).rejects.toThrow(`answered ${status}`);
  expect(chooseDefault(modelsDir)).not.toBe(fallback);
});

test('a model that the user named is never swapped', async () => {
  const { modelsDir } = await hubWith(403);
  await expect(obtain(chooseDefault(modelsDir), modelsDir, {})).rejects.toThrow('answered 403');
});
