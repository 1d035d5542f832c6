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

async function* stepsOf(ids: number[]): AsyncGenerator<Step> {
  for (const id of ids) {
    const chosen = { id: id as TokenId, logprob: -1 };
    yield { chosen, candidates: [chosen] };
  }
}

test('a split character is streamed whole and belongs to its last token, in UTF-16 offsets', async () => {
  const pieces: string[] = [];
  const steps = stepsOf([...Buffer.from('é🐐!'), end]);
  const reply = await writeReply(model, steps, { prompt: [], prefill: '>' }, { onText: (piece) => pieces.push(piece) });
  expect(pieces).toEqual(['>', 'é', '🐐', '!']);
  expect(reply.tokens?.map(({ start, end }) => `${start}-${end}`).join(' ')).toBe('1-1 1-2 2-2 2-2 2-2 2-4 4-5');
  expect(reply).toMatchObject({ text: '>é🐐!', finish: 'stop', completionTokens: 8 });
});

test.each([
  ['half a character at the limit is left out', [97, 0xf0, 0x9f], 'a'],
  ['a real replacement character is kept', [...Buffer.from('\uFFFDa\uFFFD'), end], '\uFFFDa\uFFFD'],
])('%s', async (_name, ids, text) => {
  expect((await writeReply(model, stepsOf(ids), { prompt: [], prefill: '' }, {})).text).toBe(text);
});
