import fc from 'fast-check';
import { expect, test } from 'vitest';
import { agreement } from '../confidence/agreement.js';
import { thresholdOf } from './gate/calibration/profile.js';
import { auroc, quantile } from './statistics.js';

test('the quantile interpolates', () => {
  expect([0, 0.5, 0.9, 1].map((share) => quantile([40, 10, 30, 20], share))).toEqual([10, 25, 37, 40]);
  expect(quantile([7], 0.9)).toBe(7);
});

test('the threshold is the quantile of 50 or more correct replies, and 0.5 below that', () => {
  const correct = Array.from({ length: 50 }, (_, u) => ({ u, correct: true }));
  const wrong = [{ u: 1000, correct: false }];
  expect(thresholdOf([...correct, ...wrong])).toEqual({ threshold: expect.closeTo(44.1), calibrated: true });
  expect(thresholdOf(correct, 0.5).threshold).toBe(24.5);
  expect(thresholdOf([...correct.slice(1), ...wrong])).toEqual({ threshold: 0.5, calibrated: false });
});

test('the AUROC is the share of pairs in the right order, a tie counting half', () => {
  fc.assert(
    fc.property(fc.array(fc.record({ u: fc.nat(5), correct: fc.boolean() })), (replies) => {
      const pairs = replies.flatMap((a) =>
        replies.filter((b) => !a.correct && b.correct).map((b) => (Math.sign(a.u - b.u) + 1) / 2),
      );
      const share = pairs.reduce((a, b) => a + b, 0) / pairs.length;
      expect(auroc(replies)).toEqual(pairs.length > 0 ? expect.closeTo(share, 9) : null);
    }),
    { seed: 1 },
  );
});

const ran = (output: string, errorType?: string, id = 'case:1') =>
  ({ id, status: errorType ? 'fail' : 'pass', errorType, output }) as const;

test('samples agree by what they print, right or wrong; crashes and silence agree with nothing', () => {
  const samples = [
    ran('4'),
    ran('4 \r\n', 'wrong-output'),
    ran('4', 'TypeError'),
    ran('4', 'timeout'),
    ran('', 'wrong-output'),
    ran('\n', 'wrong-output'),
  ];
  expect(agreement(samples.map((result) => [result]))).toEqual([0.2, 0.2, 0, 0, 0, 0]);
  const both = (second: string) => [ran('4'), ran(second, undefined, 'case:2')];
  expect(agreement([both('5'), both('6')])).toEqual([0.5, 0.5]);
});

test('agreement is unmeasured without a second sample or a case', () => {
  expect(agreement([[ran('4')]])).toEqual([null]);
  expect(agreement([[{ id: 'static:syntax', status: 'pass' }], []])).toEqual([null, null]);
});
