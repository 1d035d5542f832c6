import { expect, test } from 'vitest';
import { readRemarks } from '../../chain/steps/critique.js';
import { readOrders, search } from '../../chain/steps/explore.js';
import { asksForTestChanges } from '../../chain/steps/intent.js';
import { mentionedFiles } from './frames.js';
import { symbolsOf } from './map.js';
import { abridge } from './passages.js';
import { rankProject } from './rank.js';
import { narrowed } from './view.js';

const files = new Map([
  ['README.md', 'Parses durations, and shows the parsed duration.'],
  ['app/time.py', 'import re\n\ndef parseDuration(text):\n    raise ValueError("unit not understood")\n'],
  ['app/util.py', 'def pad(text):\n    return text.ljust(8)\n'],
  ['lib/util.py', 'x = 1\n'],
  ['src/cart.ts', 'export class Cart {\n  total(): number {\n    if (x) {\n    }\n  }\n}\n'],
  ['tests/test_time.py', 'def test_parse_duration():\n    parseDuration("1h")\n'],
]);

test.each([
  ['Parsing a duration goes wrong', 'app/time.py'],
  ['It says "unit not understood"', 'app/time.py'],
  ['Correct README.md on how a duration is parsed', 'README.md'],
  ['Bad duration\n    at total (/srv/dist/cart.js:2:9)', 'src/cart.ts'],
])('%j leads to %s', (request, path) => {
  expect(rankProject(files, request)[0]?.path).toBe(path);
});

test('a role with tools is shown what was changed, what ranks near the best, and code that costs little', () => {
  const request = 'parseDuration() says "unit not understood"';
  const profile = { window: 200_000, strength: 'capable' } as never;
  const shown = (padding: number) => {
    const all = new Map([...files].map(([path, text]) => [path, text + ' '.repeat(/util/.test(path) ? padding : 0)]));
    const places = [{ path: 'src/cart.ts' }, ...rankProject(all, request)];
    return narrowed(all, { request, places, tools: true, aimed: false, editTests: false }, profile);
  };
  expect([...shown(20_000).files.keys()]).toEqual(['src/cart.ts', 'app/time.py']);
  expect(shown(20_000).map).toContain('app/util.py: pad');
  expect([...shown(3000).files.keys()].sort()).toEqual(['app/time.py', 'app/util.py', 'lib/util.py', 'src/cart.ts']);
});

test('frames are mapped by their endings and their quoted code, and libraries are left out', () => {
  const trace = [
    'File "C:\\srv\\app\\time.py", line 4, in go',
    'File "/usr/lib/python3.11/time.py", line 1, in x',
    'File "/venv/lib/python3.11/site-packages/other/time.py", line 1, in x',
    'File "/elsewhere/util.py", line 1, in x',
    'File "/srv/app/util.py", line 90, in pad\n    return text.ljust(8)',
  ].join('\n  ');
  expect(mentionedFiles(trace, files)).toEqual([
    { path: 'app/util.py', line: 2 },
    { path: 'app/time.py', line: 4 },
  ]);
});

test('the map has classes and methods, and search takes text literally', () => {
  expect(symbolsOf('src/cart.ts', files.get('src/cart.ts')!).map(({ name }) => name)).toEqual(['Cart', 'total']);
  expect(search(files, 'LJUST(')).toContain('app/util.py:2: return text.ljust(8)');
  expect(readOrders('Read on.\n- `READ a.py:3`\n**SEARCH** "x y"').map(Object.values)).toEqual([
    ['read', 'a.py:3'],
    ['search', 'x y'],
  ]);
});

test.each([
  ['Add tests for the parser.', true],
  ['Rename total to sum, and update the tests.', true],
  ['Fix the failing test.', false],
  ['Change the parser so the tests pass.', false],
  ['Fix the bug. Do not change the tests.', false],
  ["Fix it, but don't try to update the tests.", false],
])('%j opens the tests: %s', (request, open) => {
  expect(asksForTestChanges(request)).toBe(open);
});

test('findings are read however they are decorated, and only for files that exist', () => {
  const text =
    '1. **File:** `app/util.py`, line 2\n**Issue:** Too\n  narrow.\n**Severity:** Critical\n\nFile: nope.py:1\nIssue: Made up.';
  expect(readRemarks({ text, tokens: null }, files, ['app/util.py'])).toMatchObject([
    { path: 'app/util.py', line: 2, issue: 'Too\n  narrow.', severity: 'high', confidence: null, probability: null },
  ]);
});

test('a large file is cut to the definitions that matter, within its budget', () => {
  const filler = (from: number): string =>
    Array.from({ length: 200 }, (_, n) => `def f${from + n}():\n    return 0\n`).join('');
  const shown = abridge(
    'a.py',
    `${filler(0)}def refund(order):\n    return -1\n${filler(200)}`,
    'Refunds are negative',
    799,
    200,
  );
  expect(shown).toMatch(
    /are not shown\]\ndef refund\(order\):\n {4}return -1\n\[lines 403 to 798 are not shown\]\ndef f398/,
  );
  expect(shown.length).toBeLessThan(240);
});
