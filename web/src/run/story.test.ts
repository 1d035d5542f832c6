import { expect, test } from 'vitest';
import type { ShownEvent } from '../../../src/apps/studio/shapes.js';
import { clockOf, placeOf, storyOf } from './story.js';

const usage = { promptTokens: 100, completionTokens: 20 };
const write = 'coding/tries/sample.1/write';
const reply = `${write}/turn.0/assistant`;

const events = (
  [
    [0, { type: 'step.started', key: 'coding/tries' }],
    [0, { type: 'step.started', key: write }],
    [0, { type: 'ask.started', key: reply }],
    [1000, { type: 'run.stopped' }],
    [60_000, { type: 'run.resumed' }],
    [60_000, { type: 'step.started', key: write }],
    [60_000, { type: 'ask.started', key: reply }],
    [62_000, { type: 'ask', key: reply, result: { usage } }],
    [62_000, { type: 'revision', key: reply, candidate: 'first' }],
    [62_000, { type: 'revision', key: reply, candidate: 'second' }],
    [62_000, { type: 'step.finished', key: write, status: 'done' }],
    [63_000, { type: 'candidate', snapshot: 'first', kept: true }],
  ] as const
).map(([at, event], index) => ({ ...event, at, seq: index + 1 }) as unknown as ShownEvent);
const story = storyOf(events, clockOf(events));

test('a step counts the time and tokens within it, but not the time while the run was stopped', () => {
  expect(story.steps.get('coding/tries')).toMatchObject({
    status: 'open',
    tokens: 120,
    ms: expect.closeTo(4000, 0),
    children: [{ name: 'write', round: 'Try 2', status: 'done', tokens: 120, ms: expect.closeTo(3000, 0) }],
  });
});

test('a reply is in the dialogue once, whether it is in flight, was cut off or is recorded', () => {
  const replies = (count: number): string[] =>
    storyOf(events.slice(0, count), clockOf(events)).entries.flatMap(({ type }) =>
      type.startsWith('ask') ? type : [],
    );
  expect([3, 4, 7, 8].map(replies)).toEqual([['ask.started'], [], ['ask.started'], ['ask']]);
});

test('a decision belongs to the revision with its content, not to the latest', () => {
  expect(story.revisions.map(({ decision }) => decision?.kept)).toEqual([true, undefined]);
});

test.each([
  ['kept-second', [false, undefined]],
  ['kept-first', [undefined, false]],
])('the reply that lost at the gate is rejected (%s)', (outcome, kept) => {
  const gated = [
    { type: 'revision', key: reply },
    { type: 'revision', key: `${write}/retry/turn.0/assistant` },
    { type: 'gate', key: reply, outcome, sources: ['calendar'] },
  ] as ShownEvent[];
  expect(storyOf(gated, [0, 1, 2]).revisions.map(({ decision }) => decision?.kept)).toEqual(kept);
});

test('a key reads as a place', () => {
  expect(placeOf(reply)).toBe('coding · try 2 · write');
});
