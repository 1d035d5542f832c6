import { expect, test } from 'vitest';
import { nearestTo } from './nearness.js';
import { reachOf } from './reach.js';

const code = new Map([['a.py', 'start()\n\n\n\nsave_draft()\n\n\n\nq(z)\n']]);
const mutants = [1, 5, 9].map((line) => ({ path: 'a.py', line, block: line, isCoarse: true }));
const ran = (...lines) => new Map([['a.py', new Set(lines)]]);

function order(traces, part) {
  const reach = reachOf(new Map(traces));
  return nearestTo(code, mutants)('it saves', true, (one) => reach.weight(part, one)).map(({ line }) => line);
}

test("a line that only the part's tests run comes first, and one that they miss comes last but is kept", () => {
  const traces = [
    [1, ran(1, 9)],
    [2, ran(1, 5)],
  ];
  expect(order(traces, 1)).toEqual([9, 1, 5]);
});

test('without a trace of the part, words decide', () => {
  const near = nearestTo(code, mutants)('save a draft', true, (one) => reachOf(new Map([[2, ran(1)]])).weight(1, one));
  expect(near[0].line).toBe(5);
});
