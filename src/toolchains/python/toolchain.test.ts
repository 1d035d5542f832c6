import { expect, test } from 'vitest';
import { lacksDisplay, lacksTk } from '../../../test/support/lacking.js';
import { openBench } from '../../../test/support/languages.js';
import type { Case } from '../../core/evidence.js';
import { python } from './index.js';

const { toolchain, project, box } = await openBench('python');

async function outcomes(files: Record<string, string>): Promise<Record<string, string>> {
  const made = await project(files);
  const results = await toolchain.test(await box(made), made, Object.keys(files).filter(python.isTest));
  return Object.fromEntries(results.map(({ id, status, detail }) => [id, `${status} ${detail}`.trim()]));
}

test('both interpreter names work in the box, with a fixed hash seed and no litter', async () => {
  const opened = await box(await project({ 'main.py': 'import a, sqlite3\nprint(hash("a"))\n', 'a.py': '' }));
  const { stdout } = await opened.run({ argv: ['sh', '-c', 'python main.py; python3 main.py; ls'] });
  expect(stdout).toMatch(/^(-?\d+)\n\1\na\.py\nmain\.py\n$/);
});

test("a crash gives its type and the project's frames, innermost first", async () => {
  const made = await project({
    'main.py': 'import a\na.f()\n',
    'a.py': 'import json\ndef f():\n    json.loads("x")\n',
  });
  const exit = await (await box(made)).run({ argv: toolchain.start(made)! });
  expect(toolchain.crash(exit, made)).toEqual({
    errorType: 'JSONDecodeError',
    locations: [
      { path: 'a.py', line: 3 },
      { path: 'main.py', line: 2 },
    ],
  });
  expect(toolchain.crash({ ...exit, stderr: 'Error: no such file\nusage: main.py FILE\n' }, made)).toBeNull();
});

test('an entry inside a package starts as a module', async () => {
  const files = { 'app/__init__.py': '', 'app/a.py': 'x = 7\n', 'app/main.py': 'from app.a import x\nprint(x)\n' };
  const made = { ...(await project(files)), entry: 'app/main.py' };
  expect((await (await box(made)).run({ argv: toolchain.start(made)! })).stdout).toBe('7\n');
});

test('each test has its own outcome', async () => {
  const tests = `import sys, unittest
from main import double
class A(unittest.TestCase):
    def test_good(self): self.assertEqual(double(2), 4)
    def test_bad(self): self.assertEqual(double(2), 5)
    def test_exits(self): sys.exit(0)
    @unittest.skip("later")
    def test_skipped(self): pass
    def test_parts(self):
        for n in (0, 1):
            with self.subTest(n=n): self.assertEqual(double(n), 0)
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise KeyError("k")
    def test_never(self): pass
def test_plain(): assert double(1) == 3
async def test_waits(): assert double(1) == 2
def test_fixture(tmp_path): pass
class TestPlain:
    def setup_method(self): self.n = 2
    def test_method(self): assert double(1) == self.n
`;
  expect(await outcomes({ 'main.py': 'def double(n): return 2 * n\n', 'test_a.py': tests })).toEqual({
    'test_a.py::A.test_good': 'pass',
    'test_a.py::A.test_bad': expect.stringMatching(/^fail AssertionError: 4 != 5\nat test_a.py:5: /),
    'test_a.py::A.test_exits': expect.stringMatching(/^fail the program exited/),
    'test_a.py::A.test_skipped': 'not-run Skipped: later',
    'test_a.py::A.test_parts': expect.stringMatching(/^fail \(n=1\) AssertionError: 2 != 0/),
    'test_a.py::B.test_never': expect.stringMatching(/^fail KeyError/),
    'test_a.py::test_plain': expect.stringMatching(/^fail AssertionError\n.*assert double\(1\) == 3$/),
    'test_a.py::test_waits': 'pass',
    'test_a.py::test_fixture': expect.stringMatching(/^not-run/),
    'test_a.py::TestPlain.test_method': 'pass',
  });
});

test.skipIf(lacksDisplay() || lacksTk())('the tests of a window can press its keys', async () => {
  const main = 'import tkinter\nroot = tkinter.Tk()\nroot.bind("a", lambda _: root.title("left"))\n';
  const tests =
    'from main import root\ndef test_key():\n    root.update(); root.focus_force(); root.event_generate("a")\n    assert root.title() == "left"\n';
  expect(await outcomes({ 'main.py': main, 'test_a.py': tests })).toEqual({ 'test_a.py::test_key': 'pass' });
});

test('an exit, a failed import or an empty file is never a pass', async () => {
  expect(
    await outcomes({
      'main.py': 'import sys\nprint("OK")\nsys.exit(0)\n',
      'tests/__init__.py': '',
      'tests/test_exit.py': 'import main\ndef test_a(): pass\n',
      'tests/test_hard.py': 'import os\ndef test_a(): pass\ndef test_b(): os._exit(0)\ndef test_c(): pass\n',
      'tests/test_none.py': 'x = 1\n',
      'tests/test_syntax.py': 'def (:\n',
    }),
  ).toEqual({
    'tests/test_exit.py::test_a': expect.stringMatching(/^fail .*could not be loaded.*exited.*\nat main.py:3/),
    'tests/test_hard.py::test_a': 'pass',
    'tests/test_hard.py::test_b': 'fail The program exited with code 0 before this test finished.',
    'tests/test_hard.py::test_c': expect.stringMatching(/^fail/),
    'tests/test_none.py': 'not-run The file holds no tests.',
    'tests/test_syntax.py': expect.stringMatching(/^fail .*SyntaxError/),
  });
});

test('rendered cases pass for a right program and fail for a wrong one', async () => {
  const odd = 'a "b" \\n \'c\' {d} 😀\n';
  const cases: Case[] = [
    {
      id: 'example:1',
      source: 'example',
      title: 'quotes """ and\nlines',
      files: { 'in/a.txt': odd },
      steps: [
        { command: 'python main.py < in/a.txt > out.txt' },
        { command: 'cat out.txt - | python3 main.py', stdin: 'x  \n\n', stdout: `${odd}x`, exit: 0 },
      ],
    },
  ];
  const run = async (main: string): Promise<number | null> => {
    const made = await project({
      'main.py': main,
      ...Object.fromEntries(python.caseTests(cases, 'main.py', { requirement: '', kind: 'command', files: new Map() })),
    });
    const opened = await box(made);
    const exit = await opened.run({ argv: ['sh', '-c', python.commands(made.files, 'main.py', []).test!] });
    expect(exit.stderr).toContain('Ran 1 test');
    expect(await opened.read('out.txt')).toBeNull();
    return exit.code;
  };
  expect(await run('import sys\nprint(sys.stdin.read(), end="")\n')).toBe(0);
  expect(await run('print("x")\n')).toBe(1);
});
