import { expect, it, onTestFinished, vi } from 'vitest';
import { startAnthropicServer } from '../../../test/support/anthropic-server.js';
import type { Scripted } from '../../../test/support/openai-server.js';
import type { Message } from '../../core/model.js';
import { openModel } from '../open.js';

const messages: Message[] = [
  { role: 'system', content: 'Rules' },
  { role: 'user', content: 'One' },
  { role: 'assistant', content: '' },
  { role: 'user', content: 'Two' },
];
const request = { messages, temperature: 0.2, maxTokens: 99, seed: 1, prefill: '```' };

async function open(reply: Scripted, name = 'claude-sonnet-4-6') {
  const server = await startAnthropicServer(() => reply);
  onTestFinished(server.close);
  const onProgress = vi.fn();
  const model = await openModel({ model: `anthropic:${name}`, baseUrl: server.url }, { home: '', env: {}, onProgress });
  return { model, server, onProgress };
}

it('says that it gives no probabilities', async () => {
  const { model, onProgress } = await open({ text: 'No.', finish: 'refusal' });
  expect(model.profile).toMatchObject({ window: 200_000, outputLimit: 32_768, logprobs: false, prefill: false });
  expect(JSON.stringify(onProgress.mock.calls)).toContain('no token probabilities');
  expect(await model.complete(request)).toMatchObject({ text: 'No.', finish: 'refused', tokens: null });
});

it('marks the system prompt and the last turn for the cache', async () => {
  const { model, server } = await open({ text: 'ok' });
  await model.complete(request);
  const { system = [], messages: turns = [] } = server.requests[0] ?? {};
  const marked = [...system, ...turns.flatMap(({ content }) => content)].filter((block) => block.cache_control);
  expect(marked.map(({ text }) => text)).toEqual(['Rules', 'Two']);
});

it('counts and prices cache reads and writes', async () => {
  const usage = {
    input_tokens: 1000,
    cache_creation_input_tokens: 2000,
    cache_read_input_tokens: 10_000,
    output_tokens: 100,
  };
  const { model } = await open({ text: 'ok', usage });
  const costUsd = expect.closeTo(0.003 + 0.0075 + 0.003 + 0.0015, 8);
  expect((await model.complete(request)).usage).toEqual({
    promptTokens: 13_000,
    completionTokens: 100,
    cachedTokens: 10_000,
    estimated: false,
    costUsd,
  });
  expect(model.price(1000, 0)).toBeCloseTo(0.00375, 8);
});

it('names the nearest model', async () => {
  await expect(open({}, 'claude-sonet')).rejects.toMatchObject({
    kind: 'usage',
    hint: 'Did you mean "claude-sonnet-4-6"?',
  });
});
