import { it } from 'vitest';
import { probe } from '../../../test/support/probe.js';

const py = (code: string): Record<string, string> => ({ 'main.py': code });
const js = (code: string): Record<string, string> => ({ 'main.js': code });

it.for<[string, Record<string, string>, string, string?]>([
  ['ends normally', py('print(1)'), 'ended normally'],
  ['prompts', py('input("Name: ")'), 'asks for input'],
  [
    'prints usage',
    py('import argparse\np = argparse.ArgumentParser()\np.add_argument("n")\np.parse_args()'),
    'without arguments',
  ],
  ['takes an argument unchecked', py('import sys\nprint(sys.argv[1])'), 'IndexError when run without arguments'],
  ['parses an empty input', py('import sys\nprint(int(sys.stdin.read()))'), 'waits for input'],
  [
    'asks again for ever',
    py('while True:\n  try: int(input("n? " * 99))\n  except Exception: pass'),
    'waits for input',
  ],
  ['reads the named file', py('open("data.csv")'), 'without the file data.csv', 'Sum the rows of data.csv.'],
  ['needs a variable', py('import os\nos.environ["TOKEN"]'), 'variable TOKEN', 'Print the environment variable TOKEN.'],
  [
    'logs an error that it handled',
    py('import logging\ntry: 1/0\nexcept Exception: logging.exception("x")'),
    'ended normally',
  ],
  [
    'takes an argument in JavaScript',
    js('console.log(process.argv[2].length)'),
    'TypeError when run without arguments',
  ],
  ['parses empty JSON', js('JSON.parse(require("fs").readFileSync("/dev/stdin", "utf8"))'), 'waits for input'],
])('passes a program that %s', async ([, files, detail, requirement], { expect }) => {
  expect(await probe('command', files, { requirement })).toMatchObject({
    status: 'pass',
    detail: expect.stringContaining(detail),
  });
});

it.for<[string, Record<string, string>, string]>([
  ['is empty', py('\n'), 'no-program'],
  ['has a syntax error', py('import sys\nprint(sys.argv[1]'), 'SyntaxError'],
  ['has a name error', py('print(sys.argv[1])'), 'NameError'],
  ['imports what does not exist', py('import sys, nowhere\nprint(sys.argv[1])'), 'ModuleNotFoundError'],
  ['exits with an error', py('raise SystemExit(1)'), 'error-exit'],
  ['raises before it reads', py('1 / 0\ninput()'), 'ZeroDivisionError'],
  ['raises before it looks at its arguments', py('import sys\n[][0]\nprint(sys.argv[1])'), 'IndexError'],
  ['opens a file that nobody promised', py('open("state.json")'), 'FileNotFoundError'],
  ['prints without end', py('for _ in range(99999): print("x" * 999)'), 'output-limit'],
  ['throws in JavaScript', js('throw new Error("no")'), 'Error'],
])('fails a program that %s', async ([, files, errorType], { expect }) => {
  expect(await probe('command', files)).toMatchObject({ status: 'fail', errorType });
});

it("points at the error, without the box's paths", async ({ expect }) => {
  const result = await probe('command', py('\nprint(x)'));
  expect(result.locations).toEqual([{ path: 'main.py', line: 2 }]);
  expect(result.detail).toContain('File "main.py", line 2');
});

it('does not run without a package that was declined', async ({ expect }) => {
  const result = await probe('command', py('import leftpad'), { declined: ['leftpad'] });
  expect(result).toMatchObject({ status: 'not-run', detail: expect.stringContaining('leftpad') });
});
