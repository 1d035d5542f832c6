import { expect, test } from 'vitest';
import { isWithin, readKey } from './key.js';

test("a reply's key tells its dialogue, its speaker and its rounds", () => {
  expect(readKey('testing/fixes/repeat.2/fix/retry/turn.0/assistant')).toMatchObject({
    phase: 'testing',
    closing: false,
    repeat: 3,
    dialogue: 'testing/fixes/repeat.2/fix/retry',
    way: ['testing', { loop: 'repeat', number: 3 }, 'fix', 'retry'],
    speaker: 'assistant',
    retryOf: 'testing/fixes/repeat.2/fix',
  });
});

test("a step's key tells its name, its round and what holds it", () => {
  expect(readKey('coding/tries/sample.0/retry')).toMatchObject({
    name: 'retry',
    round: { loop: 'sample', number: 1 },
    holders: ['coding/tries/sample.0', 'coding/tries', 'coding'],
    retryOf: undefined,
    speaker: undefined,
  });
  expect([isWithin('a/b/c', 'a/b'), isWithin('a/bc', 'a/b'), isWithin('a/b', 'a/b')]).toEqual([true, false, false]);
});
