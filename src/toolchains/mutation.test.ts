import { expect, test } from 'vitest';
import { languageOfPath } from './index.js';
import { mutationsOf } from './mutation.js';

async function mutants(path: string, text: string) {
  const all = await mutationsOf(text, languageOfPath(path)!.mutation!(path)!);
  return all.map((one) => ({ ...one, code: text.slice(0, one.start) + one.text + text.slice(one.end) }));
}

const script = 'function f(n) {\n  if (n < 2) {\n    show(n);\n  }\n}\n';

test.each([
  ['a.py', 'def f(n):\n    if n < 2:\n        show(n)\n'],
  ['a.js', script],
  ['a.ts', script.replace('(n)', '(n: 1 | 3)')],
  ['a.html', `<p>é 1 < 3</p><script>${script}</script>`],
  ['A.java', 'class A { void f(int n) {\n  if (n < 2) {\n    show(n);\n  }\n} }\n'],
  ['a.go', 'package a; func f(n int) {\n\tif n < 2 {\n\t\tshow(n)\n\t}\n}\n'],
  [
    'a.rs',
    'fn f(n: u8) {\n    if n < 2 {\n        show(n);\n    }\n}\n#[cfg(test)]\nmod tests { fn t() { g(1 + 1); } }\n',
  ],
])('%s gets a dropped statement, a forced branch and a moved boundary', async (path, text) => {
  const all = await mutants(path, text);
  expect(all.map(({ line, fault }) => `${line} ${fault.toLowerCase().replace(';', '')}`)).toEqual([
    '3 without `show(n)`',
    '2 `false` for `n < 2`',
    '2 `true` for `n < 2`',
    '2 `<=` for `<`',
    '2 `>=` for `<`',
    '2 `3` for `2`',
  ]);
  expect(all[3]?.code).toBe(text.replace('n < 2', 'n <= 2'));
});

test('logging is left alone, and the telling of errors is set aside', async () => {
  const text = 'log.info(a + 1)\nif bad:\n    sys.exit("usage: f")\ntry:\n    go()\nexcept OSError:\n    retry()\n';
  const statements = (await mutants('a.py', text)).filter(({ line }) => line !== 2);
  expect(statements.map(({ line, aside }) => [line, aside])).toEqual([
    [3, true],
    [5, false],
    [7, true],
  ]);
});
