import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startAnthropicServer } from '../../test/support/anthropic-server.js';
import { startOllamaServer } from '../../test/support/ollama-server.js';
import { type Scripted, type ServerOptions, startOpenAiServer } from '../../test/support/openai-server.js';
import { startResponsesServer } from '../../test/support/responses-server.js';
import type { ModelRequest } from '../core/model.js';
import { openModel } from './open.js';
import { withRetries } from './retry.js';

const openLocalModel = vi.hoisted(() => vi.fn(async () => ({ profile: { window: 8192, outputLimit: 4096 } })));
vi.mock('./local/index.js', () => ({ openLocalModel }));

const options = { home: 'home', env: {} };
const request: ModelRequest = { messages: [{ role: 'user', content: 'Hi' }], temperature: 0, maxTokens: 99, seed: 1 };

describe('choosing a model', () => {
  it.each([
    [{ model: 'olama:x' }, 'Did you mean "ollama"?'],
    [{ model: 'gpt-4.1' }, 'names no provider'],
    [{ model: 'OpenAI:x' }, 'Did you mean "openai"?'],
    [{ model: ' openai:x' }, 'Unknown provider'],
    [{ model: 'openai:' }, 'names no model'],
    [{ model: 'openai:x' }, 'OPENAI_API_KEY is not set'],
    [{ model: 'anthropic:x' }, 'ANTHROPIC_API_KEY is not set'],
    [{ model: 'openai:x', baseUrl: 'localhost:8000' }, 'not an http'],
    [{ model: 'openai:x', baseUrl: 'http://me:secret@127.0.0.1' }, 'password'],
    [{ baseUrl: 'http://127.0.0.1' }, 'no model is named'],
  ])('refuses %j', async (choice, words) => {
    await expect(openModel(choice, options)).rejects.toMatchObject({
      kind: 'usage',
      message: expect.stringContaining(words),
    });
  });

  it('hands local and absent models on, with the overrides applied', async () => {
    const { profile } = await openModel({ profile: { window: 2048, strength: 'weak' } }, options);
    expect(profile).toMatchObject({ window: 2048, outputLimit: 2048, strength: 'weak' });
    expect(openLocalModel).toHaveBeenLastCalledWith(undefined, { modelsDir: join('home', 'models'), window: 2048 });
    await openModel({ model: 'local:a/b:Q8_0' }, options);
    expect(openLocalModel).toHaveBeenLastCalledWith('a/b:Q8_0', expect.anything());
  });
});

describe.each([
  ['Chat Completions', 'openai', startOpenAiServer, 'OPENAI_API_KEY', 'length'],
  ['Responses', 'openai', startResponsesServer, 'OPENAI_API_KEY', 'max_output_tokens'],
  ['Ollama', 'ollama', startOllamaServer, 'OLLAMA_API_KEY', 'length'],
  ['Anthropic', 'anthropic', startAnthropicServer, 'ANTHROPIC_API_KEY', 'max_tokens'],
] as const)('%s', (api, provider, start, variable, lengthWord) => {
  const key = 'sk-secret-123';
  async function open(script: (string | Scripted)[], serverOptions: ServerOptions = { key }) {
    const server = await start(() => script.shift() ?? 'unscripted', serverOptions);
    onTestFinished(server.close);
    const choice = { model: `${provider}:scripted`, baseUrl: server.url };
    return { server, choice, model: await openModel(choice, { ...options, env: { [variable]: `${key}\r\n` } }) };
  }

  it('streams the answer without the thinking', async () => {
    const { model } = await open([{ text: 'print("日本 🎉")', reasoning: 'print it', finish: lengthWord }]);
    const pieces: string[] = [];
    const reply = await model.complete(request, { onText: (piece) => pieces.push(piece) });
    expect(reply).toMatchObject({ text: 'print("日本 🎉")', finish: 'length', usage: { estimated: false } });
    expect(pieces).toEqual(['print', '(', '"', '日', '本', ' ', '🎉', '"', ')']);
    const measured = reply.tokens?.map(({ start, end }) => reply.text.slice(start, end));
    expect(measured).toEqual(api === 'Anthropic' || api === 'Responses' ? undefined : pieces);
  });

  it('ends at enough, though the server would go on, and marks the usage', async () => {
    const { model } = await open([{ text: 'one two three', fault: 'stall' }]);
    const reply = await model.complete(request, { enough: (text) => text.endsWith('two') });
    expect(reply).toMatchObject({ text: 'one two', finish: 'early', usage: { estimated: true, completionTokens: 2 } });
  });

  it('estimates missing usage', async () => {
    const { model } = await open([{ text: 'one two', usage: null }]);
    const promptTokens = await model.count(request.messages);
    expect((await model.complete(request)).usage).toMatchObject({ estimated: true, promptTokens, completionTokens: 2 });
  });

  it("throws the signal's reason when cancelled", async () => {
    const { model } = await open([{ text: 'one', fault: 'stall' }]);
    const [controller, reason] = [new AbortController(), new Error('stop')];
    const onText = (): void => void setImmediate(() => controller.abort(reason));
    await expect(model.complete(request, { signal: controller.signal, onText })).rejects.toBe(reason);
  });

  it('is retried with the same history, and never retries by itself', async () => {
    const { model, server } = await open([
      { status: 429, headers: { 'retry-after': '0' } },
      { status: 503, body: '<html>Busy</html>' },
      { text: 'half', fault: 'drop' },
      { text: 'half', fault: 'close' },
      { text: 'half', error: provider === 'ollama' ? 'runner stopped' : { type: 'overloaded_error', message: 'Busy' } },
      'whole',
    ]);
    const onRetry = vi.fn();
    const signal = new AbortController().signal;
    expect((await withRetries(() => model.complete(request), { signal, onRetry, baseMs: 0 })).text).toBe('whole');
    expect(onRetry).toHaveBeenCalledTimes(5);
    expect(server.requests).toEqual(Array(6).fill(server.requests[0]));
  });

  it('finds a missing or refused key at open', async () => {
    const { choice } = await open([]);
    for (const env of [{}, { [variable]: 'sk-wrong' }, { [variable]: 'sk-wrong\nsecond' }]) {
      const error = await openModel(choice, { ...options, env }).catch((thrown) => thrown);
      expect(error).toMatchObject({ kind: 'usage', message: expect.stringContaining(variable) });
      expect(error.message).not.toMatch(/sk-wrong|\n/);
    }
  });

  it('names the variable at a later 401, and never the key', async () => {
    const body = { error: { message: `Bad ${key}\nreally` } };
    const { model } = await open([
      { status: 401, body },
      { status: 400, body },
    ]);
    await expect(model.complete(request)).rejects.toMatchObject({
      kind: 'provider',
      message: expect.stringContaining(variable),
    });
    await expect(model.complete(request)).rejects.toThrow('Bad [key] really.');
  });

  it('needs no key with a base URL, and finds a server that is down', async () => {
    const { choice, server } = await open(['fine'], {});
    expect((await (await openModel(choice, options)).complete(request)).text).toBe('fine');
    expect(Object.keys(server.headers[0] ?? {}).join()).not.toMatch(/authorization|api-key/);
    await server.close();
    await expect(openModel(choice, options)).rejects.toMatchObject({
      kind: 'usage',
      message: expect.stringContaining('cannot be reached'),
    });
  });
});
