import { describe, expect, it, onTestFinished } from 'vitest';
import { type Respond, type ServerOptions, startOpenAiServer } from '../../../test/support/openai-server.js';
import type { ModelRequest, Progress } from '../../core/model.js';
import { openModel } from '../open.js';
import { openAiEndpoint, openRouterUrl } from '../served/endpoint.js';

const request: ModelRequest = { messages: [{ role: 'user', content: 'Hi' }], temperature: 0.2, maxTokens: 99, seed: 1 };

async function open(respond: Respond, routes: ServerOptions['routes'] = {}, name = 'scripted') {
  const server = await startOpenAiServer(respond, { routes });
  onTestFinished(server.close);
  const notices: Progress[] = [];
  const options = { home: '', env: {}, onProgress: (notice: Progress) => notices.push(notice) };
  const model = await openModel({ model: `openai:${name}`, baseUrl: server.url }, options);
  return { model, notices, requests: server.requests };
}

const listing = (model: object): ServerOptions['routes'] => ({
  '/v1/models': { data: [{ id: 'scripted', ...model }] },
});
const llama = {
  ...listing({ owned_by: 'llamacpp', meta: { n_params: 1.7e9 } }),
  '/props': { default_generation_settings: { n_ctx: 4096 } },
  '/v1/chat/completions/input_tokens': { input_tokens: 11 },
};

describe('refused parameters', () => {
  it.each([
    ['logprobs', 403, { message: 'You are not allowed to request logprobs from this model' }],
    ['logprobs', 400, { message: 'logprobs are not supported with reasoning models.' }],
    ['temperature', 400, { message: 'Only the default (1) value is supported.', param: 'temperature' }],
    ['max_tokens', 400, { message: "Not supported with this model. Use 'max_completion_tokens' instead." }],
    ['stream_options', 422, { message: 'Extra inputs are not permitted: stream_options' }],
  ])('leaves out %s after one %i, for good', async (field, status, error) => {
    const { model, requests } = await open(
      (body) => (field in body ? { status, body: { error } } : 'ok'),
      {},
      'gpt-6-sol',
    );
    const reply = await model.complete(request);
    await model.complete(request);
    expect(requests.map((body) => field in body)).toEqual([true, false, false]);
    expect(requests[2]?.max_tokens ?? requests[2]?.max_completion_tokens).toBe(99);
    expect([model.profile.logprobs, reply.tokens !== null]).toEqual(Array(2).fill(field !== 'logprobs'));
  });

  it('recovers calls that were refused side by side', async () => {
    const { model } = await open((body) => (body.logprobs ? { status: 400, body: { error: 'no logprobs' } } : 'ok'));
    const replies = await Promise.all([1, 2, 3].map(() => model.complete(request)));
    expect(replies.map(({ text }) => text)).toEqual(['ok', 'ok', 'ok']);
  });

  it('stops when the complaint stays', async () => {
    const { model, requests } = await open(() => ({ status: 400, body: { error: 'bad temperature' } }));
    await expect(model.complete(request)).rejects.toMatchObject({ kind: 'provider' });
    expect(requests).toHaveLength(2);
  });

  it('learns the output limit and the window', async () => {
    const errors = ['This model supports at most 50 completion tokens', 'maximum context length is 2048 tokens'];
    const { model, requests } = await open(() => ({ status: 400, body: { error: errors.shift() } }));
    await expect(model.complete(request)).rejects.toMatchObject({ kind: 'overflow', window: 2048 });
    expect(requests[1]?.max_tokens).toBe(50);
    expect(model.profile).toMatchObject({ window: 2048, outputLimit: 50 });
  });
});

describe('odd replies', () => {
  it.each([
    [{ chunks: [{ novel: 1 }, { choices: [{ delta: { content: null }, finish_reason: 'length' }] }] }, '', 'length'],
    [
      { chunks: [{ choices: [{ delta: { content: 'hi' }, finish_reason: 'eos' }] }], fault: 'drop' as const },
      'hi',
      'stop',
    ],
    [{ body: { choices: [{ message: { content: 'whole' }, finish_reason: 'stop' }] } }, 'whole', 'stop'],
    [{ chunks: [{ choices: [{ delta: { refusal: 'No.' }, finish_reason: 'stop' }] }] }, 'No.', 'refused'],
    [{ text: 'a', finish: 'content_filter', logprob: null }, 'a', 'refused'],
  ])('carries on after %j', async (scripted, text, finish) => {
    const { model } = await open(() => scripted);
    expect(await model.complete(request)).toMatchObject({ text, finish, tokens: null });
  });

  it.each([
    [{ body: { error: { code: 402, message: 'No credit' } } }, 'provider'],
    [{ text: 'a', error: { code: 400, metadata: { error_type: 'context_length_exceeded' } } }, 'overflow'],
    [{ text: 'a', finish: 'error' }, 'transient'],
    [{ chunks: ['{"choi'] }, 'transient'],
    [{ chunks: [{ object: 'error', code: 400, message: 'No such thing' }] }, 'provider'],
    [{ body: '<html>', headers: { 'content-type': 'text/html' } }, 'provider'],
  ])('sorts %j inside a 200', async (scripted, kind) => {
    const { model } = await open(() => scripted);
    await expect(model.complete(request)).rejects.toMatchObject({ kind });
  });
});

describe('profiles and prices', () => {
  it('knows llama-server, and waits while it loads', async () => {
    const answers = [{ status: 503, body: { error: { message: 'Loading model' } } }];
    const { model } = await open(() => '', { ...llama, '/props': () => answers.shift() ?? { body: llama['/props'] } });
    expect(model.profile).toMatchObject({ window: 4096, outputLimit: 2048, strength: 'weak', prefill: true });
    expect([await model.count(request.messages), model.price(9, 9)]).toEqual([11, 0]);
  });

  it.each([' sys', 'import sys'])('gives the prefill once when the first piece is "%s"', async (content) => {
    const choice = {
      delta: { content },
      logprobs: { content: [{ token: ' sys', logprob: -1 }] },
      finish_reason: 'stop',
    };
    const { model, requests } = await open(() => ({ chunks: [{ choices: [choice] }] }), llama);
    const pieces: string[] = [];
    const reply = await model.complete({ ...request, prefill: 'import' }, { onText: (piece) => pieces.push(piece) });
    expect(reply).toMatchObject({ text: 'import sys', tokens: [{ start: 6, end: 10 }] });
    expect(pieces).toEqual(['import', ' sys']);
    expect(requests[0]?.messages.at(-1)).toEqual({ role: 'assistant', content: 'import' });
  });

  it("measures llama-server's calls, though a token that gave no text has no entry", async () => {
    const chunk = (call: object, token: string): object => ({
      choices: [
        { delta: { tool_calls: [{ index: 0, function: call }] }, logprobs: { content: [{ token, logprob: -1 }] } },
      ],
    });
    const pieces = [
      ['{"a": "', ' "'],
      ['x', 'x'],
      ['\\n', 'n'],
      ['"}', '"}'],
    ] as const;
    const chunks = [
      chunk({ name: 'write' }, '",'),
      ...pieces.map(([text, token]) => chunk({ arguments: text }, token)),
      { choices: [{ finish_reason: 'tool_calls' }] },
    ];
    const { model, requests } = await open(() => ({ chunks }), llama);
    model.profile.tools = true;
    const { callTokens = {} } = await model.complete({
      ...request,
      tools: [{ name: 'write', description: '', parameters: {} }],
    });
    expect(
      Object.values(callTokens)
        .flat()
        .map(({ start }) => start),
    ).toEqual([5, 7, 9, 10]);
    expect([requests[0]?.n_probs, requests[0]?.logprobs]).toEqual([5, undefined]);
  });

  it('knows vLLM, and names the nearest model', async () => {
    const routes = listing({ owned_by: 'vllm', max_model_len: 16_000 });
    expect((await open(() => '', routes)).model.profile).toMatchObject({ window: 16_000, prefill: false });
    await expect(open(() => '', routes, 'scriptd')).rejects.toMatchObject({
      kind: 'usage',
      hint: 'Did you mean "scripted"?',
    });
  });

  it('takes the loaded window from LM Studio', async () => {
    const models = [{ key: 'scripted', loaded_instances: [{ config: { context_length: 6000 } }] }];
    expect((await open(() => '', { '/api/v1/models': { models } })).model.profile.window).toBe(6000);
  });

  it('knows OpenRouter, turns its compression off and takes its word on cost', async () => {
    const pricing = { prompt: '0.000001', completion: '0.000002' };
    const routes = listing({ top_provider: { context_length: 8000, max_completion_tokens: 999 }, pricing });
    const usage = { prompt_tokens: 5, completion_tokens: 1, cost: 0.5 };
    const { model, requests } = await open(() => ({ text: 'a', usage }), routes, 'scripted:nitro');
    expect(model.profile).toMatchObject({ window: 8000, outputLimit: 999 });
    expect(model.price(1e6, 1e6)).toBeCloseTo(3);
    expect((await model.complete(request)).usage.costUsd).toBe(0.5);
    expect(requests[0]).toMatchObject({ plugins: [{ enabled: false }], provider: { require_parameters: true } });
  });

  it('prices a listed model, with its cache reads', async () => {
    const usage = { prompt_tokens: 2000, completion_tokens: 1000, prompt_tokens_details: { cached_tokens: 1000 } };
    const { model } = await open(() => ({ text: 'a', usage }), {}, 'gpt-4o');
    expect(model.profile).toMatchObject({ window: 128_000, editFormat: 'search-replace' });
    expect((await model.complete(request)).usage.costUsd).toBeCloseTo(0.0025 + 0.00125 + 0.01, 8);
  });

  it.each([
    ['mystery', 128_000],
    ['mystery-8b', 8192],
  ])('assumes a window for %s, and says so', async (name, window) => {
    const { model, notices } = await open(() => 'a', {}, name);
    expect([model.profile.window, model.price(1, 1), (await model.complete(request)).usage.costUsd]).toEqual([
      window,
      null,
      null,
    ]);
    expect(notices).toEqual([{ type: 'notice', message: expect.stringContaining(`${window} tokens are assumed`) }]);
  });

  it("warns of Ollama's compatible route", async () => {
    const { notices } = await open(() => '', listing({ owned_by: 'library' }));
    expect(JSON.stringify(notices)).toContain('ollama:scripted');
  });
});

it('completes a pasted base URL, and gives OpenRouter only its own key', () => {
  for (const path of ['', '/', '/v1/', '/v1/chat/completions']) {
    expect(openAiEndpoint({}, `http://127.0.0.1:1${path}`).url.pathname).toBe('/v1');
  }
  expect(() => openAiEndpoint({ OPENAI_API_KEY: 'sk-1' }, openRouterUrl)).toThrow('OPENROUTER_API_KEY');
});
