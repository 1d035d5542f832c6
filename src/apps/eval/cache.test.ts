import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import type { Model, ModelRequest, Reply } from '../../core/model.js';
import { openStore } from '../../journal/open.js';
import { withReplyCache } from './cache.js';

const home = mkdtempSync(join(tmpdir(), 'surefoot-cache-'));
const store = await openStore({ home });
afterAll(() => store.close().finally(() => rmSync(home, { recursive: true })));

const request: ModelRequest = { messages: [{ role: 'user', content: 'Hi' }], temperature: 0, maxTokens: 100, seed: 1 };
let models = 0;

function cached(finish: Reply['finish'] = 'stop') {
  const reply: Reply = {
    text: 'Hello',
    finish,
    usage: { promptTokens: 9, completionTokens: 50, cachedTokens: 0, estimated: false, costUsd: 0.5 },
    tokens: [{ start: 0, end: 5, logprob: -0.25, alternatives: [] }],
  };
  const complete = vi.fn(async () => reply);
  const plain = { profile: { spec: `model-${models++}` }, complete } as unknown as Model;
  return { reply, complete, plain, model: withReplyCache(plain, { baseUrl: 'a' }, store) };
}

test('calls at the same moment are paid once, and both carry usage and probabilities', async () => {
  const { model, reply, complete } = cached();
  const replies = await Promise.all([model.complete(request), model.complete({ ...request, seed: 2, maxTokens: 60 })]);
  expect(replies).toEqual([reply, { ...reply, fromCache: true }]);
  expect(complete).toHaveBeenCalledTimes(1);
});

test.each<[string, Reply['finish'], Partial<ModelRequest>, number]>([
  ['the same seed', 'stop', {}, 1],
  ['another seed', 'stop', { seed: 2 }, 2],
  ['another prefill', 'stop', { prefill: 'He' }, 2],
  ['a limit that the reply would pass', 'stop', { maxTokens: 40 }, 2],
  ['the limit that cut it off', 'length', {}, 1],
  ['more room after being cut off', 'length', { maxTokens: 200 }, 2],
])('a sampled reply, asked again with %s', async (_name, finish, change, calls) => {
  const { model, complete } = cached(finish);
  await model.complete({ ...request, temperature: 0.7 });
  await model.complete({ ...request, temperature: 0.7, ...change });
  expect(complete).toHaveBeenCalledTimes(calls);
});

test('a reply that was ended early serves only a caller who would end it there', async () => {
  const { model, complete } = cached('early');
  for (const enough of [() => true, () => true, () => false, undefined]) await model.complete(request, { enough });
  expect(complete).toHaveBeenCalledTimes(3);
});

test('failures are not kept, and servers do not share', async () => {
  const { model, plain, complete } = cached();
  complete.mockRejectedValueOnce(new Error('down'));
  const settled = await Promise.allSettled([model.complete(request), model.complete(request)]);
  expect(settled.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
  await withReplyCache(plain, { baseUrl: 'b' }, store).complete(request);
  expect(complete).toHaveBeenCalledTimes(3);
});
