import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packTokens, unpackTokens } from './tokens.js';

const logprob = fc.double({ max: 0, noNaN: true });
const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\0', '\ud83d'));
const token = fc.record({
  start: fc.nat(),
  end: fc.nat(),
  logprob,
  alternatives: fc.array(fc.record({ text, logprob })),
});

test('keeps everything, logprobs as float32, and packs again to the same bytes', () => {
  const round = <T extends { logprob: number }>(item: T): T => ({ ...item, logprob: Math.fround(item.logprob) });
  const property = fc.property(fc.array(token), (tokens) => {
    const bytes = packTokens(tokens);
    expect(unpackTokens(bytes)).toEqual(
      tokens.map((one) => ({ ...round(one), alternatives: one.alternatives.map(round) })),
    );
    expect(packTokens(unpackTokens(bytes))).toEqual(bytes);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('names a newer or damaged record', () => {
  expect(() => unpackTokens(Uint8Array.of(2))).toThrow('format 2');
  expect(() => unpackTokens(packTokens([]).subarray(0, 9))).toThrow('damaged');
});
