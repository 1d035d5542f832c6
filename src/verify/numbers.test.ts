import { expect, test } from 'vitest';
import { numbersUsed, statedNumbers } from './numbers.js';

test.each([
  ['Parcels under 20 kg cost 4.50, and others 9. Print 1 line.', [20, 4.5, 9]],
  ['In Python 3, add 7 to a sum such as 12 or 15. Then add 8.', [7, 8]],
  ['Use SHA-256 on utf8 text, up to 1,000 lines. `main.py 30` prints `60`.', []],
  ['Add 5.\n\n    $ python main.py 30\n    35\n\n```\n40\n```\n\n$ python main.py 6\n11', [5]],
])('the figures of %j', (requirement, figures) => {
  expect(statedNumbers(requirement)).toEqual(figures);
});

test('a figure is used however it is written, but not as a part of another', () => {
  expect(numbersUsed([4.5, 20, 9], 'price = 4.50 if kg < 200 else 9.0')).toBe(2);
});
