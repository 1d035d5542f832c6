import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Piece, replyOf } from '../../test/support/tokens.js';
import { type EstimatorName, estimate, estimatorNames } from './estimators.js';

const three = replyOf(['a', 0.5, { x: 0.5 }], [' b', 0.25, { x: 0.5 }], [' c', 0.9, { x: 0.1 }]);

test.each<[EstimatorName, number]>([
  ['mean-prob', 0.597837], // -ln 0.55
  ['length', 1.098612],
  ['mean-nll', 0.728267], // (0.693147 + 1.386294 + 0.105361) / 3
  ['worst-token', 1.386294],
  ['worst-window', 0.728267],
  ['entropy', 0.685984], // (0.693147 + 1.039721 + 0.325083) / 3
  ['peak-entropy', 1.039721], // of 0.5, 0.25 and the unlisted 0.25
])('%s has its worked value', (name, value) => {
  expect(estimate(name, three)).toBeCloseTo(value, 5);
});

test('for one token, mean-prob is the size of its logprob', () => {
  expect(estimate('mean-prob', replyOf(['a', Math.exp(-2)]))).toBeCloseTo(2);
});

test('another t rescales each position over its top k, and needs more than one', () => {
  // At t = 0.5 the probabilities are squared: 1/2, 1/5 and 81/82.
  expect(estimate('mean-prob', three, 0.5)).toBeCloseTo(-Math.log((1 / 2 + 1 / 5 + 81 / 82) / 3));
  expect(estimate('mean-prob', replyOf(['a', 0.5]), 0.5)).toBeNull();
  const outside = { ...three.tokens[0]!, logprob: Math.log(0.1), alternatives: three.tokens[1]!.alternatives };
  expect(estimate('mean-prob', { text: 'a', tokens: [outside] }, 0.5)).toBeCloseTo(-Math.log(0.01 / 0.3225));
});

test('the worst window is the worst eight tokens in a row', () => {
  const sure = Array<Piece>(20).fill('a ');
  const reply = replyOf(['b ', 0.1], ...sure, ['b ', 0.25], 'a ', ['b ', 0.25], ...sure);
  expect(estimate('worst-window', reply)).toBeCloseTo(Math.log(16) / 8);
});

test('the formula as printed is `length`, and is ln n whatever the probabilities', () => {
  const probabilities = fc.array(fc.double({ min: 1e-6, max: 1, noNaN: true }), { minLength: 1, maxLength: 60 });
  fc.assert(
    fc.property(probabilities, fc.double({ min: 0.2, max: 5, noNaN: true }), (ps, t) => {
      const weights = ps.map((p) => Math.exp(Math.log(p) / t));
      const total = weights.reduce((a, b) => a + b);
      const printed = -Math.log(weights.reduce((sum, weight) => sum + weight / total, 0) / ps.length);
      const length = estimate('length', replyOf(...ps.map((p): Piece => ['a ', p])));
      expect(length).toBeCloseTo(printed, 9);
      expect(length).toBe(Math.log(ps.length));
    }),
    { seed: 1 },
  );
});

test('each scope counts its own tokens, and none counts thinking', () => {
  const reply = replyOf(
    ['<think>\n```\nhm\n```\n</think>', 0.001],
    ['Here', 0.01],
    ':\n```python\n',
    ['if', 0.2],
    [' ready', 0.5],
    ': go("',
    ['now', 0.3],
    '")',
    [' # soon', 0.05],
    '\n```',
  );
  expect(estimate('worst-token', reply)).toBeCloseTo(-Math.log(0.01));
  expect(estimate('length', reply)).toBe(Math.log(9));
});

test('what cannot be measured is null', () => {
  for (const name of estimatorNames) {
    expect(estimate(name, { text: 'a', tokens: null })).toBeNull();
    expect(estimate(name, replyOf(['<think>never ends', 0.5]))).toBeNull();
  }
  expect(estimate('entropy', replyOf(['a', 0.5]))).toBeNull();
});
