import { expect, test } from 'vitest';
import type { PoolEntry } from './pool-file.js';
import { reportPool } from './pool-report.js';

type Row = [correct: boolean, meanProb: number, entropy: number, passesExample?: boolean];

function entry(split: string, ...rows: Row[]): PoolEntry {
  const samples = rows.map(([correct, meanProb, entropy, example = true], at) => ({
    temperature: at === 0 ? 0 : 0.7,
    u: { 'mean-prob': meanProb, entropy, length: 1 },
    ...{ logprobs: null, examples: [example], faults: 0, outputs: [example ? 1 : 0] },
    ...{ hidden: [true, correct], hiddenOutputs: [2, correct ? 3 : 0] },
  }));
  return { format: 1, task: '', taskHash: '', tier: 'tiny', split, model: 'm', fingerprint: 'f', samples };
}

const pool = [
  entry('tune', [true, 1, 2], [false, 2, 1]),
  entry('report', [false, 2, 9], [true, 1, 1]),
  entry('report', [false, 3, 9, false], [true, 4, 1], [false, 5, 9]),
];

test('the estimator is chosen on tune, even where another wins on report', () => {
  const { chosen, signals, samples } = reportPool(pool, 200);
  expect({ chosen, samples }).toEqual({ chosen: 'mean-prob', samples: { n: 5, correct: 2 } });
  const signal = (name: string) => signals.find((one) => one.name === name);
  expect(signal('entropy')).toMatchObject({ tune: 0, overall: { value: 1 } });
  // Resampling two whole tasks gives the first twice (1), the second twice (0.5), or both.
  expect(signal('mean-prob')).toMatchObject({
    overall: { value: expect.closeTo(4 / 6), low: 0.5, high: 1 },
    withinTask: { value: expect.closeTo(2 / 3) },
    warmOnly: { value: 1 },
    leadOverLength: { value: expect.closeTo(1 / 6), low: 0, high: 0.5 },
  });
  expect(signal('mean-nll')).toMatchObject({ n: 0, overall: null });
});

test('each rule solves what it would have chosen', () => {
  expect(Object.fromEntries(reportPool(pool, 1).rules.map(({ rule, report }) => [rule, report]))).toMatchObject({
    'the greedy sample': 0,
    'a random sample': expect.closeTo(1 / 2 + 1 / 3),
    'mean-prob alone': 1,
    'checks, then chance': 1,
    'checks, then the earliest': 1,
    'checks, then mean-prob': 2,
    'the first to pass its checks, else checks, then mean-prob': 1,
    'any sample is right (upper bound)': 2,
  });
});
