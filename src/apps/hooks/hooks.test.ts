import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../../../test/support/repository.js';
import { plannedCommit } from './commit-line.js';
import { installHooks, uninstallHooks } from './install.js';

const local = '.claude/settings.local.json';
const env = { PATH: process.env.PATH };

/** A PATH whose `surefoot` only exits with this code. */
function exiting(code: number): NodeJS.ProcessEnv {
  const { dir } = repository({}, false);
  writeFileSync(join(dir, 'surefoot'), `#!/bin/sh\nexit ${code}\n`, { mode: 0o755 });
  return { PATH: `${dir}:${process.env.PATH}` };
}

test("Claude's settings are merged, and only ours are removed", async () => {
  const theirs = { model: 'x', hooks: { Stop: [{ hooks: [{ type: 'command', command: 'surefoot runs' }] }] }, z: 1 };
  const text = `${JSON.stringify(theirs, null, '\t')}\n`.replaceAll('\n', '\r\n');
  const repo = repository({ [local]: `\uFEFF${text}` });
  const options = { cwd: repo.dir, env };
  await installHooks(options);
  await installHooks(options);
  const handler = { type: 'command', command: expect.stringContaining('hooks run claude') };
  expect(JSON.parse(repo.read(local)).hooks).toEqual({
    PreToolUse: [{ matcher: 'Bash', hooks: [{ ...handler, if: 'Bash(git *)', timeout: 600 }] }],
    PostToolUse: [{ matcher: 'Edit|Write', hooks: [{ ...handler, timeout: 60 }] }],
    Stop: [...theirs.hooks.Stop, { hooks: [{ ...handler, timeout: 600 }] }],
  });
  await installHooks({ ...options, shared: true });
  expect(repo.read(local)).toBe(text);
  const { command } = JSON.parse(repo.read('.claude/settings.json')).hooks.Stop[0].hooks[0];
  expect(spawnSync('sh', ['-c', command], { env: exiting(2) }).status).toBe(1);
  await uninstallHooks(options);
  expect(['.claude/settings.json', '.git/hooks/pre-commit'].filter((path) => existsSync(join(repo.dir, path)))).toEqual(
    [],
  );

  repo.write({ [local]: '{"hooks": {"Stop": {"command": "x"}}}' });
  const before = repo.state();
  await expect(installHooks(options)).rejects.toThrow('cannot be read as settings');
  expect(repo.state()).toEqual(before);
});

test.each([
  ['a shell script', '#!/bin/sh\necho theirs >&2\nexit 0\n'],
  ['another program', '#!/usr/bin/env node\nconsole.error("theirs");\n'],
])('a hook that is %s still runs, under core.hooksPath, and comes back as it was', async (_, script) => {
  const repo = repository({ 'my hooks/pre-commit': script });
  chmodSync(join(repo.dir, 'my hooks/pre-commit'), 0o755);
  repo.git('config', 'core.hooksPath', 'my hooks');
  const before = repo.state();
  const options = { cwd: repo.dir, env, shared: true, only: 'git' } as const;
  await installHooks(options);
  await installHooks(options);
  const hook = (code: number) =>
    spawnSync('git', ['hook', 'run', 'pre-commit'], { cwd: repo.dir, env: exiting(code), encoding: 'utf8' });
  for (const code of [0, 2]) expect(hook(code)).toMatchObject({ status: 0, stderr: 'theirs\n' });
  expect(hook(10).status).toBe(1);
  await uninstallHooks(options);
  expect(repo.state()).toEqual(before);
});

test("a worktree's hook goes where git looks for it", async () => {
  const repo = repository({ '.gitignore': '*.local.json' });
  repo.git('worktree', 'add', '-q', 'second');
  const { files, remarks } = await installHooks({ cwd: join(repo.dir, 'second'), env });
  expect([files, remarks]).toEqual([[join(repo.dir, '.git/hooks/pre-commit'), join(repo.dir, 'second', local)], []]);
});

test.each([
  ['git status', null],
  ['echo "git commit -m x"', null],
  ['git log --grep commit', null],
  ['git commit --dry-run', null],
  ['cat <<EOF\ngit commit\nEOF', null],
  ['git commit -m "-a; git add ." 2>&1', '/r'],
  ['git commit -m "$(cat <<\'EOF\'\nSay "it\'s -a\nEOF\n)"', '/r'],
  ['A=1 git -C "b c" -c x=y commit -am fix', '/r/b c add --update --'],
  ['cd s && git add -A\ngit commit -m x a.py', '/r/s add -A add --update -- a.py'],
])('what the line %j commits', (line, expected) => {
  const found = plannedCommit(line, '/r');
  expect(found && [found.dir, ...found.staging.flatMap(({ args }) => args)].join(' ')).toBe(expected);
});
