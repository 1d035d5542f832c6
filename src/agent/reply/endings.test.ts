import fc from 'fast-check';
import { expect, it } from 'vitest';
import { hasWholeFiles, isLooping, withoutLoop } from './endings.js';

it.each(['print("again")\n', 'One paragraph.\r\nIt goes on.\r\n\r\n', 'ab', '0, ', '\n'])(
  'cuts a loop of %j',
  (unit) => {
    const text = `Start:\n${unit.repeat(1200)}`;
    expect(isLooping(text)).toBe(true);
    expect(text.startsWith(withoutLoop(text))).toBe(true);
    expect(withoutLoop(text).length).toBeLessThanOrEqual(7 + 2 * unit.length);
  },
);
it.each([
  `    [${'0, '.repeat(19)}],\n`.repeat(19),
  `    [${'None, '.repeat(15)}],\n`.repeat(15),
  '|---'.repeat(30),
  '='.repeat(200),
])('allows honest repetition %#', (text) => {
  for (let end = text.length - 130; end <= text.length; end++) expect(isLooping(text.slice(0, end))).toBe(false);
  expect(withoutLoop(text)).toBe(text);
});
it('finds the loop of any short unit', () => {
  fc.assert(
    fc.property(fc.string(), fc.string({ minLength: 1 }), (start, unit) => isLooping(start + unit.repeat(2000))),
    { seed: 3, numRuns: 50 },
  );
});
it.each([
  ['main.py\n```python\nimport sys\n```', true],
  ['```python\nimport sys\n```', true],
  ['main.py\n```python\nimport sys\n', false],
  ['main.py\n```python\nx = """\n```', false],
  ['<think>\nmain.py\n```python\nx = 1\n```', false],
  ['The bug is here:\n```python\nx = 1\n```', false],
  ['b.py\n```python\nx = 1\n```', false],
])('knows whether %j is whole', (text, whole) => {
  expect(hasWholeFiles(text, ['main.py'])).toBe(whole);
});
it('never stops inside a document', () => {
  const text = 'a.md\n```markdown\n# A\n```sh\nx\n```\n\nThen:\n```\ny\n```\n\nEnd\n```';
  for (let end = 0; end < text.length; end++) expect(hasWholeFiles(text.slice(0, end), ['a.md'])).toBe(false);
  expect(hasWholeFiles(`${text}\n\nDone`, ['a.md'])).toBe(true);
});
