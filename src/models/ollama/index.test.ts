import { expect, it, onTestFinished } from 'vitest';
import { startOllamaServer } from '../../../test/support/ollama-server.js';
import type { ModelRequest } from '../../core/model.js';
import { type ModelChoice, openModel } from '../open.js';
import { ollamaEndpoint } from '../served/endpoint.js';

type Start = Parameters<typeof startOllamaServer>;

function asking(words: number): ModelRequest {
  return { messages: [{ role: 'user', content: ' word'.repeat(words) }], temperature: 0, maxTokens: 1000, seed: 1 };
}

async function open(respond: Start[0], options?: Start[1], choice?: ModelChoice) {
  const { url, close, requests } = await startOllamaServer(respond, options);
  onTestFinished(close);
  const model = await openModel({ model: 'ollama:scripted', ...choice }, { home: '', env: { OLLAMA_HOST: url } });
  return { model, requests, windows: () => requests.map((body) => body.options.num_ctx) };
}

it('raises num_ctx only when a call needs it, never lowers it, and forbids cuts', async () => {
  const { model, requests, windows } = await open(() => 'ok');
  for (const words of [10, 5000, 9000, 10, 31_000]) await model.complete(asking(words));
  expect(windows()).toEqual([8192, 8192, 16_384, 16_384, 32_768]);
  expect(requests[0]).toMatchObject({ truncate: false, shift: false, options: { num_predict: 1000, seed: 1 } });
  expect(requests[0]).not.toHaveProperty('think');
});

it('keeps the size that is loaded', async () => {
  const routes = { '/api/ps': { models: [{ name: 'scripted:latest', context_length: 20_000 }] } };
  const { model, windows } = await open(() => 'ok', { routes });
  await model.complete(asking(10));
  expect(windows()).toEqual([20_000]);
});

it('grows after an overflow, and reports one only at the full window', async () => {
  const { model, windows } = await open(({ options }) => ({
    status: 400,
    body: { error: `request exceeds the available context size (${options.num_ctx} tokens)` },
  }));
  await expect(model.complete(asking(10))).rejects.toMatchObject({ kind: 'overflow', window: 32_768 });
  expect(windows()).toEqual([8192, 16_384, 32_768]);
  expect(model.profile).toMatchObject({ window: 32_768, outputLimit: 8192 });
});

it('sends an old version nothing that it would cut', async () => {
  const { model, requests } = await open(() => 'ok', { routes: { '/api/version': { version: '0.9.6' } } });
  await expect(model.complete(asking(40_000))).rejects.toMatchObject({ kind: 'overflow' });
  expect([requests, model.profile.logprobs]).toEqual([[], false]);
});

it('reads the profile, and charges only for the cloud', async () => {
  const small = { name: 'scripted', billions: 1.5, window: 262_144, capabilities: ['completion', 'thinking'] };
  const models = [small, { name: 'big:cloud' }];
  const { model } = await open(() => 'ok', { models });
  expect((await model.complete(asking(1))).usage.costUsd).toBe(0);
  expect([model.profile.window, model.profile.strength, model.profile.tools]).toEqual([32_768, 'weak', false]);
  expect((await open(() => '', { models }, { model: 'ollama:big:cloud' })).model.price(1, 1)).toBeNull();
});

it('refuses at open what could not work', async () => {
  const hint = expect.stringMatching(/ollama pull other.*scripted:latest/);
  await expect(open(() => '', {}, { model: 'ollama:other' })).rejects.toMatchObject({ kind: 'usage', hint });
  await expect(open(() => '', { models: [{ name: 'scripted', capabilities: ['embedding'] }] })).rejects.toThrow(
    'cannot chat',
  );
  await expect(open(() => '', {}, { profile: { window: 99_999 } })).rejects.toThrow('32768 tokens at most');
});

it.each([
  ['', 'http://127.0.0.1:11434/'],
  ['0.0.0.0', 'http://127.0.0.1:11434/'],
  [':9000', 'http://127.0.0.1:9000/'],
  ['[::]:9000', 'http://[::1]:9000/'],
  ['box/ollama', 'http://box:11434/ollama'],
  ['https://box/v1/', 'https://box/'],
])('reads OLLAMA_HOST=%s', (host, url) => {
  expect(ollamaEndpoint({ OLLAMA_HOST: host }).url.href).toBe(url);
});
