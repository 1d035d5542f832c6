import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startOpenAiServer } from '../../../test/support/openai-server.js';

const root = fileURLToPath(new URL('../../..', import.meta.url));
const bin = join(root, 'bin/surefoot.js');

beforeAll(() => expect(spawnSync(process.execPath, [join(root, 'scripts/build.js')]).status).toBe(0));

function start(args: string[], cwd: string) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, SUREFOOT_HOME: join(cwd, 'home') };
  const child = spawn(process.execPath, [bin, ...args], { cwd, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, exit: once(child, 'exit').then(([code]) => code) };
}

function scratch(): string {
  const dir = mkdtempSync(join(tmpdir(), 'surefoot-process-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

test.each(['SIGINT', 'SIGTERM'] as const)('%s during a reply stops the run, and resume finishes it', async (signal) => {
  const cwd = scratch();
  const server = await startOpenAiServer(() => {
    if (server.requests.length > 1) return 'main.py\n```python\nprint("hello")\n```';
    // Twice, as when npm passes on what the terminal has already sent.
    first.child.kill(signal);
    setImmediate(() => first.child.kill(signal));
    return { text: 'main.py', fault: 'stall' };
  });
  onTestFinished(() => server.close());
  const model = ['--model', 'openai:scripted', '--base-url', server.url];
  const first = start(['build', 'A Python command that greets.', '--chain', 'single', '--json', ...model], cwd);
  const stopped = JSON.parse(await text(first.child.stdout));
  expect([await first.exit, stopped.verdict, stopped.stop.kind]).toEqual([3, null, 'interrupted']);

  const second = start(['resume', stopped.run], cwd);
  // Nobody reads the progress any more, which must not harm the run.
  second.child.stderr.destroy();
  expect(await text(second.child.stdout)).toMatch(/^UNPROVEN/);
  expect(await second.exit).toBe(0);
});

test('a closed pipe is quiet', async () => {
  const { child, exit } = start(['runs'], scratch());
  child.stdout.destroy();
  expect([await text(child.stderr), await exit]).toEqual(['', 0]);
});

test('--help loads no library but the argument parser', () => {
  const { stderr } = spawnSync(process.execPath, [bin, '--help'], { env: { NODE_DEBUG: 'esm' }, encoding: 'utf8' });
  expect([...new Set(stderr.match(/(?<=node_modules\/)[\w@-]+/g))]).toEqual(['commander']);
});

test('the package holds the command, the library and the chains, and no tests', () => {
  const { stdout } = spawnSync('npm', ['pack', '--dry-run', '--json', '--silent'], { cwd: root, encoding: 'utf8' });
  const paths: string[] = JSON.parse(stdout)[0].files.map(({ path }: { path: string }) => path);
  expect(paths).toEqual(expect.arrayContaining(['bin/surefoot.js', 'dist/index.js', 'dist/index.d.ts', 'LICENSE']));
  expect(paths.filter((path) => /^chains\/.*\.yaml$/.test(path))).not.toEqual([]);
  expect(paths.filter((path) => /\.test\.|^src\//.test(path))).toEqual([]);
});
