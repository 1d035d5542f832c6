import { expect, test } from 'vitest';
import { exact } from './format.js';

test('a threshold keeps its digits, however small', () => {
  expect([0.014, 0.000_123_4, 0.1 + 0.2].map(exact)).toEqual(['0.014', '0.0001234', '0.3']);
});
