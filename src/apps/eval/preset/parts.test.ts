import { expect, test } from 'vitest';
import type { EvalTask } from '../tasks.js';
import { partsOf } from './parts.js';

const tasks = Array.from(
  { length: 120 },
  (_, at): EvalTask => ({ id: `t${at}`, tier: `c${at % 4}`, requirement: `Do ${at}.`, checks: [], hash: `${at}` }),
);

test('a sixth of each category calibrates, and a larger sample only adds to the comparison', () => {
  const [small, all] = [partsOf(tasks, { sample: 8 }), partsOf(tasks, {})];
  expect(all.calibration.map(({ tier }) => tier).sort()).toEqual([0, 1, 2, 3].flatMap((c) => Array(5).fill(`c${c}`)));
  expect(new Set([...all.calibration, ...all.comparison]).size).toBe(120);
  expect(small).toEqual({ calibration: all.calibration, comparison: all.comparison.slice(0, 8) });
});

test('a requirement that calibrated is not compared on under another name', () => {
  const twins = tasks.map((task, at) => ({ ...task, requirement: `Do ${at % 60}.` }));
  const { calibration, comparison } = partsOf(twins, {});
  const seen = calibration.map(({ requirement }) => requirement);
  expect(comparison.filter(({ requirement }) => seen.includes(requirement))).toEqual([]);
  expect(() => partsOf(tasks, { calibrateOn: 120 })).toThrow('leave none');
});
