import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../../../test/support/cli.js';
import { lacksTk } from '../../../../test/support/lacking.js';
import type { FolderScores } from '../../../papers/metrics/folders.js';

function folderOf(files: Record<string, string>): { cwd: string; score(...args: string[]): ReturnType<typeof runCli> } {
  const cwd = mkdtempSync(join(tmpdir(), 'surefoot score '));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const env = { PATH: process.env.PATH, SUREFOOT_HOME: join(tmpdir(), 'surefoot-test-score') };
  return { cwd, score: (...args) => runCli(['score', ...args], { cwd, env }) };
}

/** The program, then C and E by the published rules and by the strict ones. */
const programs: Record<string, [string | null, (number | null)[]]> = {
  good: ['open("made.txt", "w").write("x")\n', [1, 1, 1, 1]],
  empty: ['', [1, 1, 0, 0]],
  missing: [null, [1, 1, 0, 0]],
  syntax: ['print((1)\n', [1, 1, 1, 0]],
  exits: ['import sys\nsys.exit(3)\n', [1, 1, 1, 0]],
  crashes: ['print(1 / 0)\n', [1, 0, 1, 0]],
  reads: ['print(input("Name? "))\n', [1, 0, 1, 1]],
  todolist: ['class TodoList(list):\n    size = 3\nprint(TodoList())\n', [0, 1, 1, 1]],
  stub: ['def play():\n    raise NotImplementedError\nprint(play)\n', [1, 1, 0, 1]],
  package: ['import numpy\nprint(numpy.pi)\n', [1, null, 1, null]],
  window: [
    'import tkinter\nroot = tkinter.Tk()\ntkinter.Label(root, text="Hi").pack()\nroot.mainloop()\n',
    [1, 1, 1, 1],
  ],
};

test.skipIf(lacksTk())('a WareHouse is scored by both sets of rules, and left as it was', async () => {
  const files = Object.entries(programs).flatMap(([name, [code]]) => [
    [`WareHouse/${name}/${name}.prompt`, 'A small program.'],
    ...(code === null ? [] : [[`WareHouse/${name}/main.py`, code]]),
  ]);
  const { cwd, score } = folderOf({ ...Object.fromEntries(files), 'WareHouse/stray/main.py': '' });
  const { code, stdout } = await score('WareHouse', '--no-embedder', '--json');
  const { projects, skipped, summary }: FolderScores = JSON.parse(stdout);
  const marks = projects.map(({ dir, published, strict }) => [
    basename(dir),
    [published.c, published.e, strict.c, strict.e].map(({ value }) => value),
  ]);
  expect(Object.fromEntries(marks)).toEqual(
    Object.fromEntries(Object.entries(programs).map(([name, [, want]]) => [name, want])),
  );
  expect(skipped.map(({ dir }) => basename(dir))).toEqual(['stray']);
  expect(summary).toMatchObject({ n: 11, embedder: null, k: { mean: null }, strict: { e: { n: 10 } } });
  expect(readdirSync(join(cwd, 'WareHouse/good'))).toEqual(['good.prompt', 'main.py']);
  expect(code).toBe(0);
});

test('K stands above its floor, and ignores comments, tests, links, a BOM and CRLF', async () => {
  const heat = 'def fahrenheit(celsius):\n    return celsius * 9 / 5 + 32\nprint(fahrenheit(20))\n';
  const { cwd, score } = folderOf({
    'a/a.prompt': 'Convert Celsius to Fahrenheit.',
    'a/main.py': heat,
    'b/prompt': '\uFEFFConvert Celsius to Fahrenheit.\r\n',
    'b/main.py': `\uFEFF${heat.replace('\n', '  # Convert Celsius to Fahrenheit.\n').replaceAll('\n', '\r\n')}`,
    'b/test_main.py': 'def test_it():\n    pass\n',
    'c/c.prompt': 'Roll a die.',
    'c/main.js': 'const rollDie = () => 1 + Math.floor(Math.random() * 6);\nconsole.log(rollDie());\n',
  });
  symlinkSync(join(cwd, 'a/main.py'), join(cwd, 'b/link.py'));
  const { projects, summary }: FolderScores = JSON.parse((await score('a', 'b', 'c', '--json')).stdout);
  expect({ ...projects[1], dir: '' }).toEqual({ ...projects[0], dir: '' });
  expect(projects[2]).toMatchObject({
    published: { e: { value: null } },
    strict: { e: { value: 1 } },
    files: 1,
    lines: 2,
  });
  expect(summary.k.mean).toBeGreaterThan(summary.kFloor.mean! + 0.3);
  expect((await score('a')).stdout).toContain('Xenova/all-MiniLM-L6-v2');
});

test('a folder without a task, or no folder, is a usage error', async () => {
  const { score } = folderOf({ 'app/main.py': 'print(1)\n' });
  expect(await score('app')).toMatchObject({ code: 2, stderr: expect.stringContaining('--requirement') });
  expect(await score('nowhere')).toMatchObject({ code: 2, stderr: expect.stringContaining('nowhere') });
  expect(await score('app', '-r', 'Print 1', '--no-embedder')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 project'),
  });
});
