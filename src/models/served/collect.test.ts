import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { collect, type Piece } from './collect.js';
import type { Entry } from './tokens.js';

function entry(token: string, logprob: number | null = -1, bytes?: number[]): Entry {
  return { token, logprob, bytes, top_logprobs: [{ token, logprob }] };
}

function said(...tokens: string[]): Piece[] {
  return tokens.map((text) => ({ text, entries: [entry(text)] }));
}

/** The text, and each measured token as `offset:text:logprob`. */
async function read(pieces: Piece[]): Promise<[string, string[] | undefined]> {
  const { text, tokens } = await collect(Readable.from([...pieces, { finish: 'stop' }]), '', {});
  return [text, tokens?.map(({ start, end, logprob }) => `${start}:${text.slice(start, end)}:${logprob}`)];
}

it.each([-9999, -3.4e38, null])('clamps the sentinel %s', async (logprob) => {
  expect(await read([{ text: 'a', entries: [entry('a', logprob)] }])).toEqual(['a', ['0:a:-20']]);
});

it('joins the tokens of a split character, across chunks', async () => {
  const halves = [
    { entries: [entry('\\xf0\\x9f', -1, [240, 159])] },
    { text: '🎉', entries: [entry('\\x8e\\x89', -2, [142, 137])] },
  ];
  expect(await read([...halves, ...said('!')])).toEqual(['🎉!', ['0:🎉:-3', '2:!:-1']]);
});

it('leaves out thinking and end marks, though they resemble the answer', async () => {
  const thinking = [{ entries: [entry('<think>')] }, { reasoning: 'x', entries: [entry('x', -5)] }];
  const mixed = { text: 'x', entries: [entry('x', -6), entry('</think>'), entry('x')] };
  expect(await read([...thinking, mixed, { entries: [entry('<|im_end|>')] }])).toEqual(['x', ['0:x:-1']]);
});

it('takes thinking out of the text itself, and only from its head', async () => {
  expect(await read(said('<th', 'ink>', 'hm', '</', 'think>', '\n\n', 'ok'))).toEqual(['ok', ['0:ok:-1']]);
  expect((await read(said('<', 'th', '>', '<think>')))[0]).toBe('<th><think>');
  expect((await read(said('<')))[0]).toBe('<');
});

it('stays aligned after a lost entry, and after one that came before its text', async () => {
  expect(await read([{ text: '<<', entries: [entry('<')] }, ...said('b')])).toEqual(['<<b', ['1:<:-1', '2:b:-1']]);
  expect(await read([{ entries: [entry('<')] }, { text: '<b', entries: [entry('b')] }])).toEqual([
    '<b',
    ['0:<:-1', '1:b:-1'],
  ]);
});

it('does not take the zeros of speculative decoding for certainty', async () => {
  const drafted = { text: 'd', entries: [{ token: 'd', logprob: 0, top_logprobs: [] }] };
  expect(await read([...said('a'), drafted, drafted])).toEqual(['add', undefined]);
  expect(await read([...said('a'), drafted, { text: 'c', entries: [entry('c', 0)] }])).toEqual([
    'adc',
    ['0:a:-1', '2:c:0'],
  ]);
});

it('covers any text exactly, wherever its bytes are cut', async () => {
  const property = fc.asyncProperty(
    fc.string({ unit: 'grapheme' }),
    fc.integer({ min: 1, max: 5 }),
    async (body, size) => {
      const bytes = [...Buffer.from(`a${body}`)];
      const decoder = new TextDecoder();
      const pieces: Piece[] = [];
      for (let at = 0; at < bytes.length; at += size) {
        const part = bytes.slice(at, at + size);
        pieces.push({ text: decoder.decode(Uint8Array.from(part), { stream: true }), entries: [entry('?', -1, part)] });
      }
      const { text, tokens } = await collect(Readable.from(pieces), '', {});
      expect(tokens?.map(({ start, end }) => text.slice(start, end)).join('')).toBe(`a${body}`);
      expect(tokens?.reduce((sum, { logprob }) => sum - logprob, 0)).toBe(pieces.length);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
