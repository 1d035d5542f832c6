import { expect, test } from 'vitest';
import { withoutDoubledSpaces } from './doubled-spaces.js';

const requirement = 'Print `Größe: N`, then `Total: N`, and last `Min:  N`.';

test('a label that the requirement quotes is followed by one space', async () => {
  const code = 'print("Größe: ", size)\nprint(\'Total: \', total, end="!")\n';
  expect(await withoutDoubledSpaces(code, requirement)).toBe(
    'print("Größe:", size)\nprint(\'Total:\', total, end="!")\n',
  );
});

test.each([
  'print("Min: ", low)',
  'print("Mean: ", mean)',
  'print("Total: ", total, sep="")',
  'print("Total: ", end="")',
  'print("Total: ", *values)',
  'print("Total: " + total)',
  'input("Total: ", total)',
])('%s is left as it is', async (code) => {
  expect(await withoutDoubledSpaces(code, requirement)).toBe(code);
});
