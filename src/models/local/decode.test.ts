import fc from 'fast-check';
import type { Token as TokenId } from 'node-llama-cpp';
import { expect, test } from 'vitest';
import { decode, promptLookup, type Step, sample } from './decode.js';
import type { Candidate, LogitReader } from './logits.js';

const candidate = (id: number, probability: number): Candidate => ({
  id: id as TokenId,
  logprob: Math.log(probability),
});

/** Decodes with a made-up model that counts round from 0 to 29, with probabilities that depend on all it has read. */
async function run(canRewind: boolean, temperature: number, seed: number, maxTokens: number) {
  const prompt = Array.from({ length: 31 }, (_, index) => (index % 30) as TokenId);
  const state = prompt.slice(0, -1);
  let batches = 0;
  const reader: LogitReader = {
    canRewind,
    async read(tokens, visit) {
      batches++;
      let wanted = true;
      for (const id of tokens) {
        state.push(id);
        const doubt = 0.05 + (state.reduce<number>((a, b) => a + b, 0) % 7) / 100;
        if (wanted) wanted = visit([candidate((id + 1) % 30, 1 - doubt), candidate((id + 9) % 30, doubt)]);
      }
    },
    rewind: async (length) => void state.splice(length),
    dispose() {},
  };
  const steps: Step[] = [];
  for await (const step of decode(reader, prompt, { temperature, seed, maxTokens })) steps.push(step);
  return { steps, batches };
}

test('guessing changes no token and no probability, and respects the limit', async () => {
  const same = async (seed: number, maxTokens: number): Promise<void> => {
    const { steps } = await run(true, 1, seed, maxTokens);
    expect(steps).toHaveLength(maxTokens);
    expect(steps).toEqual((await run(false, 1, seed, maxTokens)).steps);
  };
  await fc.assert(fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 120 }), same), { seed: 1, numRuns: 40 });
});

test('a copy takes far fewer batches than tokens', async () => {
  expect((await run(true, 0, 1, 120)).batches).toBeLessThan(15);
  expect((await run(false, 0, 1, 120)).batches).toBe(120);
});

test.each([
  [3, 0],
  [4, 3],
  [6, 3],
  [7, 7],
  [12, 11],
  [50, 31],
])('after a match of %d tokens, a guess of %d fills whole groups of four', (matched, guessed) => {
  const text = Array.from({ length: 100 }, (_, index) => index);
  const guess = promptLookup().guess([...text, ...text.slice(0, matched)]);
  expect(guess).toEqual(text.slice(matched, matched + guessed));
});

test.each([
  [0, 1],
  [0.5, 0.9],
  [1, 0.75],
])('at temperature %d, odds of 3 to 1 give the best token a share of %d', (temperature, share) => {
  const candidates = [candidate(1, 0.6), candidate(2, 0.2)];
  const draws = Array.from({ length: 4000 }, (_, position) => sample(candidates, temperature, 7, position));
  expect(Math.abs(draws.filter(({ id }) => id === 1).length / draws.length - share)).toBeLessThan(0.02);
});
