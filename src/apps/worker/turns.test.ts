import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createTurns } from './turns.js';

test('work that must be alone waits for what came before it and holds back what comes after, even if it throws', async () => {
  const inTurn = createTurns();
  const log: string[] = [];
  const work = (name: string) => async (): Promise<void> => {
    log.push(`+${name}`);
    await tick();
    log.push(`-${name}`);
    if (name === 'alone') throw new Error(name);
  };
  const ends = await Promise.allSettled(
    ['a', 'b', 'alone', 'c', 'd'].map((name) => inTurn(name === 'alone', work(name))),
  );
  expect(log.join(' ')).toBe('+a +b -a -b +alone -alone +c +d -c -d');
  expect(ends.filter(({ status }) => status === 'rejected')).toHaveLength(1);
});
