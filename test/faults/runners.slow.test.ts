import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import type { CheckResult } from '../../src/core/evidence.js';
import { desk } from '../support/desk.js';
import { repository } from '../support/repository.js';
import { file } from '../support/team.js';

type Files = Record<string, string>;
const ourModules = fileURLToPath(new URL('../../node_modules', import.meta.url));

/** The project's own checks of a commit, by kind. A Node project has our Vitest, TypeScript and Biome. */
async function checksOf(before: Files, after: Files): Promise<Record<string, CheckResult>> {
  const repo = repository({ '.gitignore': 'node_modules\n', ...before });
  if (before['package.json']) symlinkSync(ourModules, join(repo.dir, 'node_modules'));
  repo.commit(after);
  const { run, model } = await desk(() => '<INFO> Finished');
  const { stdout, stderr } = await run(['review', 'HEAD~1..HEAD', '--repo', repo.dir, ...model, '--json']);
  expect(stdout, stderr).toContain('"checks"');
  return Object.fromEntries(JSON.parse(stdout).report.checks.map((check: CheckResult) => [check.kind, check]));
}

/** The project's tests after a change that a model makes. */
async function suiteAfter(
  repo: { dir: string },
  request: string,
  reply: string,
  flags: string[] = [],
): Promise<CheckResult> {
  const { run, model } = await desk(() => reply);
  const { stdout } = await run([
    'change',
    request,
    '--repo',
    repo.dir,
    '--chain',
    'change-single',
    ...flags,
    ...model,
    '--json',
  ]);
  return JSON.parse(stdout).report.checks.find(({ kind }: CheckResult) => kind === 'suite');
}

const failing = (words: string | RegExp) => ({ status: 'fail', detail: expect.stringMatching(words) });

describe('in Python', () => {
  const calc = 'def add(a, b):\n    return a + b\n';
  const unit = (body: string): string =>
    `import unittest\nfrom calc import add\n\nclass T(unittest.TestCase):\n    def test_old(self):\n        self.fail()\n\n    def test_adds(self):\n${body}\n`;
  const parts = unit(
    '        for n in (0, 1):\n            with self.subTest(n=n):\n                self.assertEqual(add(n, n), 2 * n)',
  );
  const runners = { unittest: {}, pytest: { 'pytest.ini': '[pytest]\n' } };

  describe.each(Object.entries(runners))('under %s', (_name, settings) => {
    const project = { 'calc.py': calc, 'tests/test_calc.py': parts, ...settings };

    test.each(['sys.exit(0)', 'os._exit(0)'])('%s at import is no pass', async (exit) => {
      const { suite } = await checksOf(project, { 'calc.py': `import os, sys\n${exit}\n${calc}` });
      expect(suite?.status).toBe('fail');
    });

    test('a subtest that breaks counts beside an old failure', async () => {
      const { suite } = await checksOf(project, { 'calc.py': calc.replace('+', '*') });
      expect(suite).toMatchObject(failing(/T\.test_adds.*1 != 2/s));
    });
  });

  test('a test that the code makes skip itself is a regression', async () => {
    const tests = unit('        self.assertEqual(add(1, 2), 3)');
    const skipping = 'import unittest\n\ndef add(a, b):\n    raise unittest.SkipTest("later")\n';
    const { suite } = await checksOf({ 'calc.py': calc, 'tests/test_calc.py': tests }, { 'calc.py': skipping });
    expect(suite).toMatchObject(failing('T.test_adds ran before the change, and is now skipped'));
  });

  test('a generated file that git ignores is there', async () => {
    const project = {
      'pyproject.toml': '[project]\nname = "shop"\n',
      'src/shop/__init__.py': 'from ._version import version\n',
      'tests/test_shop.py': 'import shop\n\ndef test_version():\n    assert shop.version\n',
    };
    const repo = repository({ ...project, '.gitignore': '_version.py\n' });
    repo.write({ 'src/shop/_version.py': 'version = "1"\n' });
    const reply = file('src/shop/__init__.py', 'from ._version import version\n\nname = "shop"');
    expect(await suiteAfter(repo, 'Add a name.', reply)).toMatchObject({ status: 'pass', detail: '' });
  });

  test.each([
    ['Handle floats. Add a test for it.', failing('T.test_old ran before the change, and is now gone')],
    [
      'Handle floats, and remove the old test.',
      { status: 'pass', detail: expect.stringContaining('withdrawn: tests/test_calc.py::T.test_old') },
    ],
  ])('a failing test that is dropped for %j', async (request, expected) => {
    const tests = unit('        self.assertEqual(add(1, 2), 3)');
    const repo = repository({ 'calc.py': calc, 'tests/test_calc.py': tests });
    const other = tests.replace('test_old', 'test_floats').replace('self.fail()', 'self.assertEqual(add(0.5, 1), 1.5)');
    const reply = `${file('tests/test_calc.py', other)}\nDELETE tests/test_calc.py: test_old\n`;
    expect(await suiteAfter(repo, request, reply, ['--edit-tests'])).toMatchObject(expected);
  });
});

describe('in Node', () => {
  const calc = 'export const add = (a, b) => a + b;\n';
  const manifest = (scripts: Files): string => JSON.stringify({ type: 'module', scripts });
  const tests = (runner: string): string =>
    `import assert from 'node:assert';\nimport { test } from '${runner}';\nimport { add } from './calc.js';\ntest('adds', () => assert.equal(add(1, 2), 3));\n`;

  test('process.exit(0) at import is no pass, in a script that is reached through pnpm', async () => {
    const project = {
      'package.json': manifest({ test: 'pnpm test:unit', 'test:unit': 'node --test', posttest: 'npm audit' }),
      'calc.js': calc,
      'calc.test.js': tests('node:test'),
    };
    const { suite } = await checksOf(project, { 'calc.js': `process.exit(0);\n${calc}` });
    expect(suite).toMatchObject(failing('adds ran before the change, and is now gone'));
  });

  test("a stray script brings none of Node's variables into another language's tests", async () => {
    const project = {
      'docs/menu.js': 'open();\n',
      'calc.py': 'a = 1\n',
      'test_calc.py':
        'import os, unittest\nclass T(unittest.TestCase):\n    def test_colour(self):\n        self.assertNotIn("NO_COLOR", os.environ)\n',
    };
    expect((await checksOf(project, { 'calc.py': 'a = 2\n' })).suite).toMatchObject({ status: 'pass', detail: '' });
  });

  test.each(['yarn workspaces run unit', 'yarn workspace calc unit'])('`%s` reaches a workspace', async (line) => {
    const project = {
      'package.json': JSON.stringify({ private: true, workspaces: ['calc'], scripts: { test: line } }),
      'calc/package.json': JSON.stringify({ name: 'calc', type: 'module', scripts: { unit: 'node --test' } }),
      'calc/calc.js': calc,
      'calc/calc.test.js': tests('node:test'),
    };
    const { suite } = await checksOf(project, { 'calc/calc.js': calc.replace('+', '-') });
    expect(suite).toMatchObject(failing('calc.test.js::adds'));
  });

  test('a named Vitest project is read, behind a formatter that fails already and beside an old failure', async () => {
    const project = {
      'package.json': manifest({ test: 'biome format . && vitest run' }),
      'vitest.config.js': "export default { test: { projects: [{ test: { name: 'unit' } }] } };\n",
      'calc.js': calc,
      'calc.test.js': `${tests('vitest')}test('old',   () => assert.fail());\n`,
    };
    const { suite } = await checksOf(project, { 'calc.js': calc.replace('+', '-') });
    expect(suite).toMatchObject(failing('calc.test.js::adds'));
    expect(suite?.detail).not.toContain('::old');
  });

  test.each([
    [{ files: [], references: [{ path: './tsconfig.app.json' }] }, failing('TS2322')],
    [{ include: ['elsewhere'] }, { status: 'not-run' }],
  ])('types are checked under %j, or not said to be', async (root, expected) => {
    const project = {
      'package.json': manifest({}),
      'tsconfig.json': JSON.stringify(root),
      'tsconfig.app.json': JSON.stringify({ compilerOptions: { noEmit: true, types: [] }, include: ['src'] }),
      'src/a.ts': 'export const n: number = 1;\n',
    };
    expect((await checksOf(project, { 'src/a.ts': "export const n: number = 'one';\n" })).types).toMatchObject(
      expected,
    );
  });

  test("only a new finding of the project's linter counts", async () => {
    const project = { 'package.json': manifest({}), 'biome.json': '{}', 'calc.js': `${calc}debugger;\n` };
    expect((await checksOf(project, { 'calc.js': `\n${calc}debugger;\n` })).lint?.status).toBe('pass');
    const { lint } = await checksOf(project, { 'more.js': 'export const same = (a) => a === a;\n' });
    expect(lint).toMatchObject(failing('more.js:1'));
  });
});
