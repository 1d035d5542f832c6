import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { openSandbox } from '../../sandbox/open.js';
import { createExaminer } from './hidden.js';
import { type HiddenCheck, readTasks } from './tasks.js';

const root = mkdtempSync(join(tmpdir(), 'surefoot-hidden-'));
const shipped = fileURLToPath(new URL('../../../tasks', import.meta.url));
const starter = await readTasks([join(shipped, 'starter.jsonl')]);
const setup = { sandbox: await openSandbox('auto'), cacheDir: join(root, 'cache') };
const [examiner, impatient] = [createExaminer(setup), createExaminer({ ...setup, stepMs: 1500 })];
afterAll(async () => {
  await Promise.all([examiner.close(), impatient.close()]);
  rmSync(root, { recursive: true, force: true });
});

function judge(
  files: Record<string, string>,
  checks: HiddenCheck[],
  language = 'python',
  by = examiner,
): Promise<boolean[]> {
  const dir = mkdtempSync(join(root, 'project-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  return by.examine({ dir, files: new Map(Object.entries(files)), packages: [] }, language, checks);
}

function check(step: Partial<HiddenCheck['steps'][number]>, rest: Partial<HiddenCheck> = {}): HiddenCheck {
  return { name: '', files: {}, expectFiles: {}, steps: [{ args: [], stdin: '', exit: 0, ...step }], ...rest };
}

describe('the judge', () => {
  const sum = [check({ args: ['3', '4'], stdout: '7\n' })];
  const correct = 'import sys\nprint(int(sys.argv[1]) + int(sys.argv[2]), end="  \\n\\n")\n';

  test.each([
    ['a correct program', correct, true],
    ['an empty one', '', false],
    ['a wrong one', 'print(8)', false],
    ['one that indents its answer', 'print(" 7")', false],
    ['one that answers and then crashes', 'print(7)\n1 / 0', false],
  ])('%s', async (_name, text, passes) => {
    expect(await judge({ 'main.py': text }, sum)).toEqual([passes]);
  });

  test('fails a program that answers and then hangs', async () => {
    const hanging = 'import time\nprint(7, flush=True)\ntime.sleep(600)';
    expect(await judge({ 'main.py': hanging }, sum, 'python', impatient)).toEqual([false]);
  });

  test('gives a missing program no credit for an expected error', async () => {
    expect(await judge({}, [check({ stdout: '', exit: 2 })])).toEqual([false]);
  });

  test('compares JSON by value', async () => {
    const checks = [{ a: 1, b: [2] }, { a: 1 }, null].map((stdoutJson) => check({ stdoutJson }));
    expect(await judge({ 'main.py': 'print(\'{"b":[2], "a":1}\')' }, checks)).toEqual([true, false, false]);
  });

  test('gives each check an empty folder, and keeps the project read-only', async () => {
    const text =
      'import os\nprint(os.listdir("."))\nopen("out", "w").write("x")\ntry: open(__file__, "a")\nexcept OSError: print("read-only")';
    const expected: Record<string, string>[] = [{ out: 'x\n' }, { out: 'x' }, { out: 'y' }, { absent: '' }];
    const checks = expected.map((expectFiles) => check({ stdout: '[]\nread-only' }, { expectFiles }));
    expect(await judge({ 'main.py': text }, checks)).toEqual([true, true, false, false]);
  });

  test('does not show the task set to the program', async () => {
    const checks = [check({ args: [join(shipped, 'starter.jsonl')], stdout: 'False' })];
    expect(await judge({ 'main.py': 'import os, sys\nprint(os.path.exists(sys.argv[1]))' }, checks)).toEqual([true]);
  });
});

test.each(starter)('the reference solves $id, and repeating the example does not', async (task) => {
  const dir = join(shipped, 'reference', task.id);
  const [name = ''] = readdirSync(dir);
  const all = await judge({ [name]: readFileSync(join(dir, name), 'utf8') }, task.checks, task.language);
  expect(all).toEqual(task.checks.map(() => true));
  const shown = JSON.stringify(task.requirement.trim().split('\n').at(-2));
  const parrot = `${task.language === 'python' ? 'print' : 'console.log'}(${shown})`;
  expect(await judge({ [name]: parrot }, task.checks.slice(0, 1), task.language)).toEqual([false]);
});
