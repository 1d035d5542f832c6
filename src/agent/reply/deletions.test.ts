import { expect, it } from 'vitest';
import { readDeletions } from './deletions.js';

const existing = new Map([
  ['a.py', ''],
  ['b.py', ''],
]);

it.each([
  'DELETE a.py: parse and dump',
  'DELETE a.py: parse(x, y); "dump" (no longer used)',
  'DELETE a.py: parse, dump — both unused',
  'DELETE `parse`, `dump` from a.py.',
  'DELETE a.py:\n- `parse`\n- dump\n\nThat is all.',
])('reads the names in %j', (text) => {
  const { removals, deletions } = readDeletions(text.split('\n'), existing);
  expect([[...removals], deletions]).toEqual([[['a.py', ['parse', 'dump']]], []]);
});

it.each(['DELETE a.py, b.py', 'DELETE "a.py"\nDELETE b.py # unused'])('reads the files in %j', (text) => {
  expect(readDeletions(text.split('\n'), existing).deletions).toEqual(['a.py', 'b.py']);
});
