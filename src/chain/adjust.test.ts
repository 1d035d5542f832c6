import '../papers/index.js';
import { expect, test } from 'vitest';
import { adjust } from './adjust.js';
import { allSteps } from './context.js';
import { loadChain } from './load.js';

const at = (name: string, effort: 'low' | 'normal' | 'high') => adjust(loadChain(name, '.'), { effort });
const stepsOf = (chain: ReturnType<typeof at>) => allSteps(chain.phases.flatMap(({ steps }) => steps));

test.each(['surefoot', 'change', 'incident'])('%s tries more often as the effort rises', (name) => {
  const [low, normal, high] = (['low', 'normal', 'high'] as const).map(
    (effort) => stepsOf(at(name, effort)).find((step) => step.name === 'tries').times,
  );
  expect(low).toBeLessThan(normal);
  expect(high).toBeGreaterThan(normal);
});

test('low effort leaves out the review, but not the tests', () => {
  const names = stepsOf(at('surefoot', 'low')).map(({ name }) => name);
  expect(names).toContain('cases');
  expect(names).not.toContain('inspection');
});

test('a chain without efforts says so and runs as it is', () => {
  expect(at('single', 'high')).toEqual({
    ...at('single', 'normal'),
    remarks: [expect.stringMatching(/no high effort/)],
  });
});
