import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openStore } from '../journal/open.js';
import { deliver } from './deliver.js';
import { checkOutput } from './output.js';
import { openWorkspace } from './workspace.js';

const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
let root: string;
let dir: string;
let job: Parameters<typeof deliver>[0];
const git = (...args: string[]): string => execFileSync('git', args, { cwd: dir, env, encoding: 'utf8' }).trim();
const names = ['.gitattributes', '.gitignore', 'lib', 'logo.png', 'main.py'];

function put(path: string, text: string): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
}

beforeEach(async () => {
  root = fs.mkdtempSync(join(tmpdir(), 'deliver-'));
  dir = join(root, 'my project');
  const store = await openStore({ home: join(root, 'home') });
  const workspace = openWorkspace(store.blobs);
  const first = await workspace.write({}, Object.entries({ 'main.py': 'one', lib: 'a file at first' }));
  const last = await workspace.write(first, [
    ['lib', null],
    ['lib/"日本" [1].py', 'a\r\n'],
    ['main.py', '#!/usr/bin/env python3\n'],
    ['logo.png', Uint8Array.of(137, 0, 255)],
    ['.gitignore', '*\n'],
    ['.gitattributes', '*.py text\n'],
  ]);
  const revisions = [
    { snapshot: {}, message: 'Nothing', author: 'CEO' },
    { snapshot: first, message: 'Write\0 it', author: 'Pro<gram>mer\n' },
    { snapshot: first, message: 'No change', author: 'Reviewer' },
    { snapshot: last, message: 'Fix é', author: 'Tester' },
  ];
  job = { dir, run: 'r1', workspace, revisions };
  return async () => {
    await store.close();
    fs.rmSync(root, { recursive: true });
  };
});
afterEach(() => vi.unstubAllEnvs());

test('delivers a clean repository, whatever the git settings of the user', async () => {
  put(join(root, '.gitconfig'), 'not even valid');
  put(join(root, 'template/hooks/pre-commit'), 'exit 1');
  vi.stubEnv('HOME', root);
  vi.stubEnv('GIT_DIR', join(root, 'elsewhere'));
  vi.stubEnv('GIT_TEMPLATE_DIR', join(root, 'template'));
  expect(await deliver(job)).toEqual({ git: true });
  expect(fs.readdirSync(dir).sort()).toEqual(['.git', ...names]);
  expect(git('log', '--format=%an: %s')).toBe('Tester: Fix é\nProgrammer: Write it');
  expect(git('status', '--porcelain', '--ignored')).toBe('');
  expect(git('ls-tree', 'HEAD', 'main.py')).toMatch(/^100755/);
  expect(git('fsck', '--strict')).toBe('');
  expect(fs.existsSync(join(dir, '.git/hooks/pre-commit'))).toBe(false);
});

test('delivering again changes nothing, and keeps what was added since', async () => {
  await deliver(job);
  git('tag', 'mine');
  put(join(dir, 'notes.txt'), 'mine');
  expect(await deliver(job)).toEqual({ git: true });
  expect(git('tag')).toBe('mine');
  expect(fs.readFileSync(join(dir, 'notes.txt'), 'utf8')).toBe('mine');
  await expect(deliver({ ...job, run: 'another' })).rejects.toThrow('.git');
});

test('without git it delivers the files, and adds the history once git is there', async () => {
  vi.stubEnv('PATH', join(root, 'nothing'));
  expect(await deliver(job)).toEqual({ git: false });
  expect(fs.readdirSync(dir).sort()).toEqual(names);
  vi.unstubAllEnvs();
  expect(await deliver(job)).toEqual({ git: true });
  expect(git('status', '--porcelain')).toBe('');
});

test.each(['main.py', 'notes.txt', 'lib', '.git/config'])(
  "a person's %s stops the delivery untouched",
  async (path) => {
    put(join(dir, path), 'mine');
    await expect(deliver(job)).rejects.toThrow('added or edited meanwhile');
    expect(fs.readFileSync(join(dir, path), 'utf8')).toBe('mine');
    expect(fs.readdirSync(dir)).toHaveLength(1);
  },
);

test.each(['.', 'lib', 'main.py'])('never writes through a link at %s', async (path) => {
  fs.mkdirSync(join(root, 'outside'));
  fs.mkdirSync(dirname(join(dir, path)), { recursive: true });
  fs.symlinkSync(join(root, 'outside'), join(dir, path));
  await expect(deliver(job)).rejects.toThrow('not delivered');
  expect(fs.readdirSync(join(root, 'outside'))).toEqual([]);
});

test('checkOutput takes a new or empty folder and creates nothing', async () => {
  await checkOutput(join(dir, 'a/b'));
  expect(fs.existsSync(dir)).toBe(false);
  put(join(dir, '.DS_Store'), '');
  await checkOutput(dir);
});

test.each([
  ['.', 'already holds files'],
  ['file', 'is a file'],
  ['file/below', 'cannot be'],
  ['x'.repeat(300), 'cannot be written'],
])('checkOutput refuses case %#', async (path, message) => {
  put(join(dir, 'file'), '');
  await expect(checkOutput(join(dir, path))).rejects.toMatchObject({
    kind: 'usage',
    message: expect.stringContaining(message),
  });
});
