import { expect, test } from 'vitest';
import { meanOf, rateOf } from '../../papers/statistics.js';
import { paired } from './statistics.js';

const times = <T>(count: number, value: T): T[] => Array.from({ length: count }, () => value);
const near = (value: number): unknown => expect.closeTo(value, 4);

function compare(both: number, onlyA: number, onlyB: number, neither: number): ReturnType<typeof paired> {
  const cell = (count: number, a: boolean, b: boolean): [boolean, boolean][] => times(count, [a, b]);
  return paired([
    ...cell(both, true, true),
    ...cell(onlyA, true, false),
    ...cell(onlyB, false, true),
    ...cell(neither, false, false),
  ]);
}

test.each([
  [81, 263, 0.2553, 0.3662],
  [0, 20, 0, 0.1611],
  [29, 29, 0.883, 1],
])('the Wilson interval of %i in %i', (count, n, low, high) => {
  expect(rateOf([...times(count, true), ...times(n - count, false)])).toMatchObject({
    low: near(low),
    high: near(high),
  });
});

test('what was not measured is not a zero', () => {
  expect(rateOf([]).rate).toBeNull();
  expect(meanOf([2, null, 4, undefined])).toEqual({ mean: 3, n: 2 });
});

test("Newcombe's interval for a paired difference", () => {
  expect(compare(36, 2, 12, 0)).toMatchObject({ difference: 0.2, low: near(0.0569), high: near(0.3404) });
  expect(compare(20, 2, 12, 16)).toMatchObject({ low: near(0.0562), high: near(0.3292) });
  expect(compare(20, 12, 2, 16)).toMatchObject({ low: near(-0.3292), high: near(-0.0562) });
});

test("McNemar's exact test", () => {
  expect(compare(5, 0, 6, 5).p).toBeCloseTo(2 / 64, 10);
  expect(compare(0, 2, 12, 0).p).toBeCloseTo((2 * (1 + 14 + 91)) / 2 ** 14, 10);
  expect(compare(9, 0, 0, 1).p).toBe(1);
  expect(compare(0, 1000, 1000, 0).p).toBe(1);
});
