import { expect, test } from 'vitest';
import { clip, trimTraceback } from './printed.js';

test('a long comparison is shortened to its ends and what differs', () => {
  const same = Array.from({ length: 30 }, (_, at) => `    "row ${at}",`);
  const shown = trimTraceback(['Error: not equal', ...same, '-   "$4.95",', '+   "$0.00",', ...same].join('\n'));
  expect(shown).toContain('[…]\n-   "$4.95",\n+   "$0.00",\n[…]');
  expect(clip(shown, 10)).toContain('-   "$4.95",\n+   "$0.00",');
  expect(shown.split('\n')).toHaveLength(18);
});
