import { expect, test } from 'vitest';
import { capture } from '../../../../test/support/cli.js';
import { doubtLines } from './confidence.js';
import { styleFor } from './style.js';

test('what the model nearly wrote is shown as text, without far rivals', () => {
  const alternatives = [
    { text: ' g\x1b[2J', probability: 0.3 },
    { text: '\n', probability: 0.1 },
    { text: ' h', probability: 0.01 },
  ];
  const doubt = { path: 'a.py', line: 2, text: '  x = f()', confidence: 0.4, start: 5, end: 7, alternatives };
  expect(doubtLines([doubt], styleFor(capture(), {}))).toEqual([
    'a.py:2  x = f()\n    40% sure of `f`; it nearly wrote `g\uFFFD[2J` (30%) or a line break (10%)',
  ]);
});
