import { expect, test } from 'vitest';
import { skipWithdrawn } from './withdrawn.js';

const skip = async (path: string, text: string, file?: string, test?: string) =>
  (await skipWithdrawn(new Map([[path, text]]), [{ id: 'x', title: 'x', file, test, reason: 'it is\nwrong' }])).get(
    path,
  );

test('a file with no test left is commented out, since its imports may be the fault', async () => {
  expect(await skip('test_a.py', 'import gone\r\ndef test_a(): gone.f()\r\n', 'test_a.py', 'test_a')).toBe(
    '# Withdrawn: it is wrong\n# import gone\n# def test_a(): gone.f()\n',
  );
  expect(await skip('a.test.js', 'boom();\n', 'a.test.js')).toBe('// Withdrawn: it is wrong\n// boom();\n');
});

test('a withdrawn parameter skips its function, and a withdrawn case changes no file', async () => {
  const text = 'from __future__ import annotations\n@cases\ndef test_a(n): ...\ndef test_ab(): ...\n';
  expect(await skip('test_a.py', text, 'test_a.py', 'test_a[1]')).toBe(
    text.replace('@cases\n', 'import unittest\n@cases\n@unittest.skip("Withdrawn: it is wrong")\n'),
  );
  expect(await skip('test_a.py', text)).toBeUndefined();
});

test('a browser test is skipped within its group, and one of a loop by its title', async () => {
  const grouped = "test.describe('keys', () => {\n  test('up', f);\n  test('down', f);\n});\n";
  expect(await skip('a.spec.js', grouped, 'a.spec.js', 'keys > up')).toMatch(/test\.skip .*'up'.*\n {2}test\('down'/);
  expect(await skip('a.spec.js', "for (const key of 'ws') test(key, f);", 'a.spec.js', 's')).toBe(
    `for (const key of 'ws') void (["s"].includes(key) ? test.skip : test)(key, f);`,
  );
});
