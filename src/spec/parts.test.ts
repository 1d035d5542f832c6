import { expect, it } from 'vitest';
import { evidenceOf } from '../../test/support/evidence.js';
import type { Case, PartClaim } from '../core/evidence.js';
import { assessParts, splitParts } from './parts.js';

it('splits sentences and bullets, without examples and pleasantries', () => {
  const requirement =
    'Hi there!\n\nWrite main.py for notes, e.g. recipes. It prints `Saved. Bye` at the end.\n\nFeatures:\n- add a note\n- list all\n  notes\n\nFor example:\n\n    $ python main.py list\n    none\n\nInput: 1\nOutput: 2\n\nThanks!';
  expect(splitParts(requirement)).toEqual([
    'Write main.py for notes, e.g. recipes.',
    'It prints `Saved. Bye` at the end.',
    'add a note',
    'list all notes',
  ]);
});

it('joins neighbours rather than dropping any', () => {
  const items = Array.from({ length: 45 }, (_, index) => `item ${index}`);
  const parts = splitParts(items.map((item) => `- ${item}`).join('\n'));
  expect(parts).toHaveLength(20);
  expect(parts.join(' ')).toBe(items.join(' '));
});

const requirement = '`add TEXT` prints `saved N`. `undo` prints `reverted`. `wipe` prints `erased`. It is quick.';
const files = new Map([
  ['main.py', 'add saved undo reverted'],
  ['README.md', 'wipe erased'],
]);
const cases: Case[] = [
  {
    id: 'example:1',
    source: 'example',
    title: '',
    files: {},
    steps: [{ command: 'python main.py add tea', stdout: 'saved 1\n' }],
  },
];
const assess = (checks: Parameters<typeof evidenceOf>[0], claims: PartClaim[] = []): string[] =>
  assessParts({
    parts: splitParts(requirement).map((text, at) => ({ text, number: at + 1, kind: 'behaviour', tests: [] })),
    files,
    cases,
    evidence: evidenceOf(checks),
    claims,
  }).map(({ status, checks }) => [status, ...checks].join(' '));

it('goes by the literals of a part where there is no review', () => {
  expect(assess({ 'example:1': 'pass' })).toEqual(['confirmed example:1', 'untested', 'missing', 'unassessed']);
  expect(assess({ 'example:1': 'fail' })[0]).toBe('untested');
});

it('believes a claim only if its check passes and compares behaviour', () => {
  const checks = { 'case:a': 'pass', 'case:b': 'fail', 'probe:start': 'pass' } as const;
  const claimed = (present: boolean, ...ids: string[]) => assess(checks, [{ part: 4, present, checks: ids }])[3];
  expect(claimed(true, 'case:a')).toBe('confirmed case:a');
  expect(claimed(true, 'case:a', 'case:b')).toBe('untested');
  expect(claimed(true, 'probe:start', 'case:invented')).toBe('untested');
  expect(claimed(false)).toBe('missing');
});
