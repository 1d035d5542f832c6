import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startAnthropicServer } from '../support/anthropic-server.js';
import { desk, program } from '../support/desk.js';
import { startOllamaServer } from '../support/ollama-server.js';
import type { ChatBody, Respond, Scripted } from '../support/openai-server.js';
import { startResponsesServer } from '../support/responses-server.js';

const greeter = program('print("hello")');
const refusal = (message: string, status = 400): Scripted => ({ status, body: { error: { message } } });

/** Builds a greeter with the model of this name. */
async function building(respond: Respond, name = 'scripted', ...flags: string[]) {
  const at = await desk(respond);
  const ran = await at.build([
    'A Python command that greets.',
    '--out',
    'out',
    '--json',
    '--model',
    name.includes(':') ? name : `openai:${name}`,
    ...flags,
  ]);
  const built = (): string => readFileSync(join(at.cwd, 'out/main.py'), 'utf8');
  return { ...at, ...ran, built, json: JSON.parse(ran.stdout), requests: at.server.requests };
}

/** Thinks for `needs` tokens before it answers, and shows none of it. */
const thinker =
  (needs: number): Respond =>
  ({ max_tokens }) =>
    Number(max_tokens) > needs
      ? greeter
      : { text: '', finish: 'length', usage: { prompt_tokens: 9, completion_tokens: max_tokens } };

test.each(['gpt-6.2-sol', 'gemini-3.1-pro-preview', 'my-deployment'])(
  '%s gets room to think, and its own reasoning',
  async (name) => {
    const { built, requests } = await building(thinker(25_000), name);
    expect([built(), requests.length]).toEqual(['print("hello")\n', 1]);
    expect(requests[0]).not.toHaveProperty('reasoning_effort');
    expect('temperature' in (requests[0] ?? {})).toBe(!name.startsWith('gemini'));
  },
);

test('a reply spent on thinking is asked for again with more room, and both are counted', async () => {
  const { built, requests, json } = await building(thinker(20_000));
  expect(built()).toContain('hello');
  expect(requests.map((body) => Number(body.max_tokens) > 20_000)).toEqual([false, true]);
  expect(json.usage.completionTokens).toBeGreaterThan(8192);
});

test('a model that only ever thinks stops the run, which goes on with less reasoning', async () => {
  const respond = (body: ChatBody): ReturnType<Respond> =>
    body.reasoning_effort === 'low' ? greeter : thinker(1e9)(body);
  const { code, requests, stdout, stderr, run, built, json } = await building(respond);
  expect([code === 0, requests.length]).toEqual([false, 2]);
  expect(stdout + stderr).toContain('--reasoning low');
  await run(['resume', json.run ?? json.id, '--reasoning', 'low']);
  expect(built()).toContain('hello');
});

test('an Ollama model thinks unless it is told not to', async () => {
  const ollama = await startOllamaServer(() => greeter, {
    models: [{ name: 'q', capabilities: ['completion', 'thinking'] }],
  });
  onTestFinished(ollama.close);
  for (const flags of [[], ['--reasoning', 'off']])
    await building(() => '', 'ollama:q', '--base-url', ollama.url, ...flags);
  expect(ollama.requests.map((body) => body.think)).toEqual([undefined, false]);
});

test('a model that only the Responses API serves builds the program', async () => {
  const responses = await startResponsesServer(() => greeter);
  onTestFinished(responses.close);
  expect((await building(() => '', 'gpt-5.3-codex', '--base-url', responses.url)).built()).toContain('hello');
});

test('thinking that is counted in the total alone is paid for, at the price that is set', async () => {
  const usage = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 3000 };
  const { json } = await building(() => ({ text: greeter, usage }), 'mystery', '--price', '2,10', '--max-cost', '1');
  expect(json.usage).toMatchObject({ completionTokens: 2000, costUsd: expect.closeTo(0.022, 6) });
});

test.each([
  [['--max-cost', '1'], '--price IN,OUT'],
  [['--price', '2,50,10,00'], 'Write it as 2.5,10'],
  [['--price', '0.1,10', '--max-cost', '0.0001'], '--max-cost'],
])('%j makes no call, and says why', async (flags, words) => {
  const { stdout, stderr, requests } = await building(() => greeter, 'mystery', ...flags);
  expect([stdout + stderr, requests]).toEqual([expect.stringContaining(words), []]);
});

test("a repository's file cannot set a price that would loosen the cap", async () => {
  const { cwd, build } = await desk();
  writeFileSync(join(cwd, 'surefoot.yaml'), 'price: { input: 0, output: 0 }\n');
  expect((await build(['A greeter.', '--max-cost', '1'])).stderr).toContain('price of openai:scripted is unknown');
});

test.each([
  [
    'the system role',
    (body: ChatBody) => body.messages[0]?.role === 'system' && refusal('System role not supported', 500),
  ],
  [
    'streaming',
    (body: ChatBody) => body.stream === true && refusal('Your organization must be verified to stream this model.'),
  ],
  [
    'its output limit',
    (body: ChatBody) => Number(body.max_tokens) > 4096 && refusal('the valid range of max_tokens is [1, 4096]'),
  ],
])('a server that refuses %s is asked without it', async (_name, refuses) => {
  const whole = { body: { choices: [{ message: { content: greeter }, finish_reason: 'stop' }] } };
  const { built, requests } = await building((body) => refuses(body) || whole);
  expect([built(), requests.length]).toEqual(['print("hello")\n', 2]);
  expect(JSON.stringify(requests[1])).toContain(JSON.stringify(requests[0]?.messages[0]?.content).slice(1, -1));
});

test('init picks a model that --max-cost accepts', async () => {
  const data = ['claude-sonnet-99', 'claude-sonnet-4-6'].map((id) => ({ id, lifecycle: 'active' }));
  const anthropic = await startAnthropicServer(() => greeter, { routes: { '/v1/models': { data } } });
  onTestFinished(anthropic.close);
  const { run } = await desk();
  const env = { ANTHROPIC_BASE_URL: anthropic.url, ANTHROPIC_API_KEY: 'key' };
  await run(['init'], { env });
  const { code } = await run(['build', 'A Python command that greets.', '--chain', 'single', '--max-cost', '1'], {
    env,
  });
  expect([code, anthropic.requests[0]?.model]).toEqual([0, 'claude-sonnet-4-6']);
});
