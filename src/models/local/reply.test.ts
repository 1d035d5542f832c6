import type { Token as TokenId } from 'node-llama-cpp';
import { expect, test } from 'vitest';
import type { Step } from './decode.js';
import { writeReply } from './reply.js';

const end = 256;
/** Each token is one byte. */
const model = {
  detokenize: (ids: readonly TokenId[]): string => Buffer.from(ids).toString(),
  isEogToken: (id: TokenId | undefined): boolean => id === end,
};

const start = { prompt: { tokens: [], thinking: false }, prefill: '', turn: 1 };

async function* stepsOf(ids: number[]): AsyncGenerator<Step> {
  for (const id of ids) {
    const chosen = { id: id as TokenId, logprob: -1 };
    yield { chosen, candidates: [chosen] };
  }
}

test('a split character is streamed whole and belongs to its last token, in UTF-16 offsets', async () => {
  const pieces: string[] = [];
  const steps = stepsOf([...Buffer.from('é🐐!'), end]);
  const reply = await writeReply(model, steps, { ...start, prefill: '>' }, { onText: (piece) => pieces.push(piece) });
  expect(pieces).toEqual(['>', 'é', '🐐', '!']);
  expect(reply.tokens?.map(({ start, end }) => `${start}-${end}`).join(' ')).toBe('1-1 1-2 2-2 2-2 2-2 2-4 4-5');
  expect(reply).toMatchObject({ text: '>é🐐!', finish: 'stop', completionTokens: 8 });
});

test.each([
  ['half a character at the limit is left out', [97, 0xf0, 0x9f], 'a'],
  ['a real replacement character is kept', [...Buffer.from('\uFFFDa\uFFFD'), end], '\uFFFDa\uFFFD'],
])('%s', async (_name, ids, text) => {
  expect((await writeReply(model, stepsOf(ids), start, {})).text).toBe(text);
});

const properties = { path: { type: 'string' }, content: { type: 'string' }, line: { type: 'integer' } };
const tools = [{ name: 'write', description: '', parameters: { type: 'object', properties } }];

async function written(text: string, more = {}, ending = [end]) {
  const pieces: string[] = [];
  const steps = stepsOf([...Buffer.from(text), ...ending]);
  const reply = await writeReply(model, steps, { ...start, tools, ...more }, { onText: (piece) => pieces.push(piece) });
  expect(pieces.join('')).toBe(reply.text);
  expect(reply.tokens?.map((token) => reply.text.slice(token.start, token.end)).join('')).toBe(reply.text);
  return { ...reply, calls: (reply.parts ?? []).filter((part) => part.type === 'tool-call') };
}

test.each([
  ['<think>hm</think>\n\na < b', false],
  ['hm</think>\n\na < b', true],
])('thinking is kept apart from the answer: %j', async (text, thinking) => {
  const reply = await written(text, { prompt: { tokens: [], thinking } });
  expect(reply).toMatchObject({
    text: 'a < b',
    parts: [{ type: 'thinking', text: 'hm' }],
    thinkingTokens: text.length - 5,
  });
});

test('a thought that never ends is no answer', async () => {
  const reply = await written('a draft', { prompt: { tokens: [], thinking: true } }, []);
  expect(reply).toMatchObject({ text: '', finish: 'length', thinkingTokens: 7, completionTokens: 7 });
});

const input = { path: '1', content: '  say("</tool_call>")\n', line: 2 };
test.each([
  ['JSON', `{"name": "write", "arguments": ${JSON.stringify(input)}}`],
  ['JSON in another order', JSON.stringify({ arguments: input, name: 'write' })],
  [
    'tags',
    `<function=write>\n${Object.entries(input)
      .map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`)
      .join('')}</function>`,
  ],
])('calls in %s are read, and their code is measured', async (_form, body) => {
  const { text, calls, callTokens } = await written(`Now.${`<tool_call>\n${body}\n</tool_call>\n`.repeat(2)}`);
  expect([text, ...calls.map((call) => [call.name, JSON.parse(call.arguments)])]).toEqual([
    'Now.',
    ['write', input],
    ['write', input],
  ]);
  for (const call of calls) {
    const measured = callTokens?.[call.id]?.map((token) => call.arguments.slice(token.start, token.end));
    expect(measured?.join('')).toContain(JSON.stringify(input.content).slice(1, -1));
  }
});

test.each([
  '{"name": "write", "arguments": {"content": "if (a) {}',
  '<function=write>\n<parameter=content>\nhalf\n</parameter>\n',
])('a call that was cut off does not parse: %s', async (body) => {
  const { calls } = await written(`<tool_call>\n${body}`, {}, []);
  expect(calls).toMatchObject([{ name: 'write' }]);
  expect(() => JSON.parse(calls[0]?.arguments ?? '{}')).toThrow();
});
