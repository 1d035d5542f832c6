import { describe, expect, it, onTestFinished } from 'vitest';
import { startAnthropicServer } from '../../test/support/anthropic-server.js';
import { startOllamaServer } from '../../test/support/ollama-server.js';
import { type Scripted, startOpenAiServer, type TestServer } from '../../test/support/openai-server.js';
import { startResponsesServer } from '../../test/support/responses-server.js';
import {
  type ImagePart,
  type Message,
  type Model,
  type ModelRequest,
  messageFrom,
  noteCalls,
  type Reply,
  type ToolCall,
} from '../core/model.js';
import { type ModelChoice, openModel } from './open.js';
import { partsIn } from './parts.js';

const tool = {
  name: 'write',
  description: 'Writes a file.',
  parameters: { type: 'object', properties: { content: { type: 'string' } } },
};
const opening: Message[] = [
  { role: 'system', content: 'Rules' },
  { role: 'user', content: 'Task' },
];
const request: ModelRequest = { messages: opening, tools: [tool], temperature: 0, maxTokens: 9000, seed: 1 };
const image: ImagePart = { type: 'image', mediaType: 'image/png', data: 'AAAA' };
const imageUrl = 'data:image/png;base64,AAAA';
const input = { content: 'say("é")\n' };
const json = JSON.stringify(input);
const calling: Scripted = { reasoning: 'hm', text: 'Now.', calls: [{ name: 'write', arguments: input }] };
const refusal = (message: string, status = 400): Scripted => ({ status, body: { error: { message } } });

const callsIn = (reply: Reply): ToolCall[] => partsIn({ content: reply.parts ?? [] }, 'tool-call');

function nextTurn(reply: Reply): ModelRequest {
  const results = callsIn(reply).map(({ id, name }) => ({
    type: 'tool-result' as const,
    id,
    name,
    failed: true,
    content: [{ type: 'text' as const, text: 'No.' }, image],
  }));
  return { ...request, messages: [...opening, messageFrom(reply), { role: 'user', content: results }] };
}

const models = [{ name: 'scripted', capabilities: ['completion', 'tools', 'vision', 'thinking'] }];
const apis = {
  chat: ['openai', startOpenAiServer],
  responses: ['openai', startResponsesServer],
  anthropic: ['anthropic', startAnthropicServer],
  ollama: ['ollama', (respond: () => Scripted) => startOllamaServer(respond, { models })],
} as const;
type Api = keyof typeof apis;

async function open(api: Api, script: Scripted[], profile?: ModelChoice['profile']) {
  const [provider, start] = apis[api];
  const server: TestServer<Record<string, unknown>> = await start(() => script.shift() ?? { text: 'Done.' });
  onTestFinished(server.close);
  const model: Model = await openModel(
    { model: `${provider}:scripted`, baseUrl: server.url, profile },
    { home: '', env: {} },
  );
  return { model, requests: server.requests };
}

const mark = { cache_control: { type: 'ephemeral' } };
const secondRequests: Record<Api, object> = {
  chat: {
    tools: [{ type: 'function', function: tool }],
    messages: [
      ...opening,
      {
        role: 'assistant',
        content: 'Now.',
        reasoning_content: 'hm',
        tool_calls: [{ id: 'id_2_0', function: { name: 'write', arguments: json } }],
      },
      { role: 'tool', tool_call_id: 'id_2_0', content: 'No.\n\n[image]' },
      { role: 'user', content: [{ type: 'text' }, { type: 'image_url', image_url: { url: imageUrl } }] },
    ],
  },
  responses: {
    tools: [{ type: 'function', ...tool, strict: false }],
    store: false,
    include: ['reasoning.encrypted_content'],
    input: [
      ...opening,
      { type: 'reasoning', encrypted_content: 'sealed' },
      { role: 'assistant', content: 'Now.', phase: 'commentary' },
      { type: 'function_call', call_id: 'id_2_0', name: 'write', arguments: json },
      {
        type: 'function_call_output',
        call_id: 'id_2_0',
        output: [{ text: 'No.' }, { type: 'input_image', image_url: imageUrl }],
      },
    ],
  },
  anthropic: {
    tools: [{ name: 'write', input_schema: tool.parameters }],
    system: [{ text: 'Rules', ...mark }],
    messages: [
      { role: 'user', content: [{ text: 'Task', ...mark }] },
      {
        role: 'assistant',
        content: [
          { type: 'thinking', thinking: 'hm', signature: 'signed' },
          { text: 'Now.' },
          { type: 'tool_use', id: 'id_1_0', input },
        ],
      },
      {
        role: 'user',
        content: [
          {
            type: 'tool_result',
            tool_use_id: 'id_1_0',
            is_error: true,
            content: [{ text: 'No.' }, { source: { data: 'AAAA' } }],
            ...mark,
          },
        ],
      },
    ],
  },
  ollama: {
    tools: [{ type: 'function', function: tool }],
    messages: [
      ...opening,
      {
        role: 'assistant',
        content: 'Now.',
        thinking: 'hm',
        tool_calls: [{ function: { name: 'write', arguments: input } }],
      },
      { role: 'tool', tool_name: 'write' },
      { role: 'user', images: ['AAAA'] },
    ],
  },
};

describe.each(Object.keys(apis) as Api[])('%s', (api) => {
  it('reads a call, and sends it back with its thinking, its result and an image', async () => {
    const { model, requests } = await open(api, [calling]);
    const reply = await model.complete(request);
    expect(reply).toMatchObject({ text: 'Now.', finish: 'stop' });
    expect(callsIn(reply)).toMatchObject([{ name: 'write', arguments: json }]);
    const measured = Object.values(reply.callTokens ?? {}).map((tokens) =>
      tokens.map(({ start, end }) => json.slice(start, end)).join(''),
    );
    expect(measured).toEqual(api === 'chat' || api === 'ollama' ? [json] : []);
    await model.complete(nextTurn(reply));
    expect(requests[1]).toMatchObject(secondRequests[api]);
  });

  it('keeps calls of one turn apart', async () => {
    const calls = ['a', 'b'].map((content) => ({ name: 'write', arguments: { content } }));
    const found = callsIn(await (await open(api, [{ calls }])).model.complete(request));
    expect(found.map((call) => JSON.parse(call.arguments).content)).toEqual(['a', 'b']);
    expect(new Set(found.map(({ id }) => id)).size).toBe(2);
  });

  it.each([
    ['tools', 'This model does not support tools', /"tools"|tool_|function_call/],
    ['images', 'This model does not support image input', /AAAA/],
  ] as const)('remembers that %s were refused', async (feature, complaint, trace) => {
    const { model, requests } = await open(api, [calling, refusal(complaint)]);
    const next = nextTurn(await model.complete(request));
    expect([(await model.complete(next)).text, (await model.complete(next)).text]).toEqual(['Done.', 'Done.']);
    expect(requests.slice(1).map((body) => trace.test(JSON.stringify(body)))).toEqual([true, false, false]);
    expect(model.profile).toMatchObject({ tools: true, images: true, [feature]: false });
    expect(JSON.stringify(requests[2])).toContain('No.');
  });

  it('leaves out thinking that no longer fits its history, and keeps the tools', async () => {
    const { model, requests } = await open(api, [calling, refusal('Invalid `signature` in `thinking` block')]);
    await model.complete(nextTurn(await model.complete(request)));
    expect(requests.slice(1).map((body) => /"hm"|sealed/.test(JSON.stringify(body)))).toEqual([true, false]);
    expect(model.profile.tools).toBe(true);
  });

  it("sends another model's thinking to nobody", async () => {
    const { model, requests } = await open(api, []);
    const thought = {
      type: 'thinking',
      text: 'private',
      receipt: { provider: 'openai:other', value: { field: 'reasoning', signature: 's' } },
    } as const;
    await model.complete({
      ...request,
      messages: [...opening, messageFrom({ text: 'a', parts: [thought] }), { role: 'user', content: 'b' }],
    });
    expect(JSON.stringify(requests)).not.toContain('private');
  });
});

it.each([
  ['chat', 'high', { reasoning_effort: 'high' }],
  ['chat', 'off', { reasoning_effort: 'none' }],
  ['responses', 'low', { reasoning: { effort: 'low' } }],
  ['anthropic', 'medium', { thinking: { type: 'adaptive' }, output_config: { effort: 'medium' } }],
  ['anthropic', 'off', { thinking: { type: 'disabled' } }],
  ['ollama', 'high', { think: 'high' }],
  ['ollama', 'off', { think: false }],
] as const)('%s is told of reasoning: %s, and otherwise of nothing', async (api, reasoning, fields) => {
  const [set, unset] = [await open(api, [], { reasoning }), await open(api, [])];
  for (const { model } of [set, unset]) await model.complete(request);
  expect(set.requests[0]).toMatchObject(fields);
  for (const field of Object.keys(fields)) expect(unset.requests[0]).not.toHaveProperty(field);
});

it.each([
  [
    'anthropic',
    'adaptive thinking is not supported on this model',
    { thinking: { type: 'enabled', budget_tokens: 4500 } },
  ],
  ['ollama', 'think value "high" is not supported for this model', { think: true }],
] as const)('a model of %s without levels still thinks', async (api, complaint, fields) => {
  const { model, requests } = await open(api, [refusal(complaint)], { reasoning: 'high' });
  await model.complete(request);
  expect(requests[1]).toMatchObject(fields);
});

describe('compatible servers', () => {
  const turn = (...deltas: object[]): Scripted => ({
    chunks: [...deltas.map((delta) => ({ choices: [{ delta }] })), { choices: [{ delta: {}, finish_reason: 'stop' }] }],
  });

  it("tells Gemini's calls apart, which have no index, and returns their signatures", async () => {
    const extra_content = { google: { thought_signature: 'sig' } };
    const call = { id: '', function: { name: 'write', arguments: json } };
    const { model, requests } = await open('chat', [turn({ tool_calls: [{ ...call, extra_content }, call] })]);
    await model.complete(nextTurn(await model.complete(request)));
    expect(requests[1]).toHaveProperty('messages.2.tool_calls', [
      { ...call, type: 'function', id: 'call_2_0', extra_content },
      { ...call, type: 'function', id: 'call_2_1' },
    ]);
  });

  it("joins OpenRouter's details of thinking, and returns them", async () => {
    const detail = { type: 'reasoning.text', index: 0 };
    const details = [
      { ...detail, text: 'a' },
      { ...detail, text: 'b' },
      { ...detail, signature: 'sig' },
    ];
    const tool_calls = [{ index: 0, id: 'x', function: { name: 'write' } }];
    const { model, requests } = await open('chat', [
      turn(...details.map((one) => ({ reasoning_details: [one] })), { tool_calls }),
    ]);
    const reply = await model.complete(request);
    await model.complete(nextTurn(reply));
    expect(callsIn(reply)).toMatchObject([{ arguments: '{}' }]);
    expect(requests[1]).toHaveProperty('messages.2.reasoning_details', [{ ...detail, text: 'ab', signature: 'sig' }]);
  });

  const written = `<tool_call>\n{"name": "write", "arguments": ${json}}\n</tool_call>`;

  it('reads calls that a server left in the text, but not one that a file quotes', async () => {
    const quoted = `notes.md\n\`\`\`\n${written}`;
    const { model } = await open('chat', [{ text: `Now.\n${written}` }, { text: quoted }]);
    const reply = await model.complete(request);
    expect(reply).toMatchObject({
      text: 'Now.\n',
      parts: [{ name: 'write', arguments: json }],
      callTokens: { call_2_0: expect.any(Array) },
    });
    expect(await model.complete(request)).toMatchObject({ text: quoted });
  });

  it('reads such calls where remarks stand between and after them', async () => {
    const { model } = await open('chat', [{ text: `${written}\nAnd again:\n${written}\n\nThat writes it twice.` }]);
    expect(callsIn(await model.complete(request))).toMatchObject(Array(2).fill({ name: 'write', arguments: json }));
  });

  it("writes the calls into the history where llama-server's template would drop them", async () => {
    const routes = { '/props': { default_generation_settings: { n_ctx: 32_768 }, chat_template: '{{ tools }}' } };
    const server = await startOpenAiServer(() => written, { routes });
    onTestFinished(server.close);
    const model = await openModel({ model: 'openai:scripted', baseUrl: server.url }, { home: '', env: {} });
    await model.complete(nextTurn(await model.complete(request)));
    expect(server.requests[1]?.messages.slice(2, 4)).toMatchObject([
      { role: 'assistant', content: written },
      { role: 'tool' },
    ]);
  });

  it('hands on arguments that do not parse, and keeps them out of the history', async () => {
    const { model, requests } = await open('chat', [{ calls: [{ name: 'write', arguments: '{"content": "a' }] }]);
    const reply = await model.complete(request);
    await model.complete(nextTurn(reply));
    expect(callsIn(reply)).toMatchObject([{ arguments: '{"content": "a' }]);
    expect(requests[1]).toHaveProperty('messages.2.tool_calls.0.function.arguments', '{}');
  });

  it('gives up probabilities, and not tools, where the two do not go together', async () => {
    const { model, requests } = await open('chat', [refusal('logprobs is not supported with tools + stream')]);
    await model.complete(request);
    await model.complete({ ...request, tools: undefined });
    expect(requests.map((body) => `${'tools' in body} ${'logprobs' in body}`)).toEqual([
      'true true',
      'true false',
      'false true',
    ]);
  });

  it('drops to text when the server cannot read three calls in a row', async () => {
    const { model, requests } = await open('chat', Array(3).fill(refusal('Failed to parse tool call arguments', 500)));
    expect((await model.complete(request)).text).toBe('Done.');
    expect(requests.map((body) => 'tools' in body)).toEqual([true, true, true, false]);
  });
});

it('only failed turns in a row take the tools away, and a weak model has none unless they are set', async () => {
  const { profile } = (await open('chat', [])).model;
  const after = [false, false, true, false, false, false].map((usable) => {
    noteCalls(profile, usable);
    return profile.tools;
  });
  expect(after).toEqual([true, true, true, true, true, false]);
  expect((await open('chat', [], { strength: 'weak' })).model.profile.tools).toBe(false);
  expect((await open('chat', [], { strength: 'weak', tools: true })).model.profile.tools).toBe(true);
});
