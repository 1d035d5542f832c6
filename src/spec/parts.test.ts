import { expect, it } from 'vitest';
import { splitParts } from './parts.js';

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
