import { expect, onTestFinished, test, vi } from 'vitest';
import { openStage } from './stage.js';

test.each([
  [240_000, 10_000, 50_000],
  [240_000, 200_000, 30_000],
  [240_000, 290_000, 10_000],
  [0, 50_000, 10_000],
])('with a grace of %i ms, first faults that take %i ms leave %i of a minute', async (graceMs, takenMs, left) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const stage = openStage({} as never, async () => null, { budgetMs: 60_000, graceMs });
  await stage.unhurried(async () => {
    expect(stage.leftMs()).toBe(60_000 + graceMs);
    vi.advanceTimersByTime(takenMs);
  });
  expect(stage.leftMs()).toBe(left);
});
