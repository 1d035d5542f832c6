import { expect, it } from 'vitest';
import { readFindings, readPartClaims, readRulings } from './findings.js';

const review =
  'I found:\r\n1. `main.py:12` skips one\r\n   row.\r\n- db.py leaks\r\n\r\nPart 3: missing\r\n- **Part 2:** present, checked by example:1, case:3fa9c1';

it('reads listed findings with their places', () => {
  expect(readFindings(review, ['main.py', 'app/db.py'])).toEqual([
    { path: 'main.py', line: 12, text: '`main.py:12` skips one row.' },
    { path: 'app/db.py', text: 'db.py leaks' },
  ]);
});
it('reads prose, and nothing from an approval', () => {
  expect(readFindings('It is slow.\n\nIt is wrong.', [])).toEqual([{ text: 'It is slow.' }, { text: 'It is wrong.' }]);
  expect(readFindings('No issues found.\n<INFO> Finished', [])).toEqual([]);
});
it('reads claims about parts', () => {
  expect(readPartClaims(review, ['example:1', 'case:3fa9c1', 'case:3fa'])).toEqual([
    { part: 3, present: false, checks: [] },
    { part: 2, present: true, checks: ['example:1', 'case:3fa9c1'] },
  ]);
});
it('finds a cited test whose title has "and" in it', () => {
  const ids = ['test:a.test.js::adds and removes', 'test:a.test.js'];
  expect(readPartClaims(`PART 1: present, checked by ${ids[0]}.`, ids)[0]?.checks).toEqual([ids[0]]);
});
it('matches withdrawals against the ids', () => {
  const text =
    'WITHDRAW case:12: wrong sum\r\nKEEP case:1: fine\r\n- WITHDRAW `t/a.py::adds two` - not asked\r\nWITHDRAW case:13: unknown';
  expect(readRulings(text, ['case:1', 'case:12', 't/a.py::adds two'])).toEqual([
    { id: 'case:12', keep: false, reason: 'wrong sum' },
    { id: 'case:1', keep: true, reason: 'fine' },
    { id: 't/a.py::adds two', keep: false, reason: 'not asked' },
  ]);
});

it.each(['--until leaves out its day', '.env is served', '-1 is accepted'])('keeps the reason %j whole', (reason) => {
  expect(readRulings(`KEEP case:1: ${reason}`, ['case:1'])).toEqual([{ id: 'case:1', keep: true, reason }]);
});

it.each([
  ['I found no defects on input that the requirement allows.', 0],
  ['Defects:\n- None found.', 0],
  ['**Defects:** none', 0],
  ['I found no defects in main.py, but the total is never rounded.', 1],
  ['No bugs in the parser. The total is wrong.', 1],
])('a review that ends in %j has %i findings', (ending, count) => {
  expect(readFindings(`Part 1: present\n\n${ending}`, ['main.py'])).toHaveLength(count);
});
