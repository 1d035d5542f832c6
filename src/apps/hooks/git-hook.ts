import { lstat, mkdir, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import writeFileAtomic from 'write-file-atomic';
import { SurefootError } from '../../core/error.js';

/** Git stops a commit on any failure, so findings have an exit code that no crash or usage error gives. */
export const findingsExit = 10;

const ourBlock = /^# surefoot: begin\n[\s\S]*?^# surefoot: end\n/m;
const shell = /^#!.*\b(?:ba|da|k|z)?sh\b.*\n/;
const setAside = 'pre-commit.before-surefoot';
const ownStart = '#!/bin/sh\n# Written by Surefoot.\n';
const handOver = `[ ! -x "$(dirname "$0")/${setAside}" ] || exec "$(dirname "$0")/${setAside}" "$@"\n`;

/** Git knows best, with worktrees and core.hooksPath. Our usual way of calling it switches hooks off. */
export async function gitHookPath(top: string, env: NodeJS.ProcessEnv): Promise<string> {
  const { stdout } = await execa('git', ['rev-parse', '--git-path', 'hooks'], { cwd: top, env, extendEnv: false });
  return resolve(top, stdout, 'pre-commit');
}

/** A shell script gets a few lines at its top. Any other hook is set aside, and runs after ours. */
export async function addGitHook(path: string, command: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true }).catch((cause: unknown) => {
    const hint = 'Check core.hooksPath, or give --only claude.';
    throw new SurefootError('usage', `${dirname(path)} cannot hold hooks.`, { hint, cause });
  });
  const block = [
    '# surefoot: begin',
    `${command} </dev/null || [ $? -ne ${findingsExit} ] || exit 1`,
    '# surefoot: end\n',
  ].join('\n');
  const found = await lstat(path).catch(() => null);
  const text = await scriptAt(path);
  if (ourBlock.test(text))
    return write(
      path,
      text.replace(ourBlock, () => asBytes(block)),
    );
  if (found && found.mode & 0o100 && shell.test(text))
    return write(
      path,
      text.replace(shell, (first) => first + asBytes(block)),
    );
  if (found) {
    const aside = join(dirname(path), setAside);
    if (await lstat(aside).catch(() => null))
      throw new SurefootError('usage', `Both ${path} and ${aside} exist.`, {
        hint: 'Remove the one that is out of date.',
      });
    await rename(path, aside);
  }
  await write(path, ownStart + asBytes(block) + (found ? handOver : ''), 0o755);
}

/** False if there was nothing of ours. */
export async function removeGitHook(path: string): Promise<boolean> {
  const text = await scriptAt(path);
  if (!ourBlock.test(text)) return false;
  const rest = text.replace(ourBlock, '');
  const aside = join(dirname(path), setAside);
  if (rest !== ownStart && rest !== ownStart + handOver) await write(path, rest);
  else if (rest !== ownStart && (await lstat(aside).catch(() => null))) await rename(aside, path);
  else await rm(path);
  return true;
}

// Scripts are read and written as Latin-1, which keeps every byte. A link's target is somebody else's file.
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');

async function scriptAt(path: string): Promise<string> {
  return (await lstat(path).catch(() => null))?.isFile() ? readFile(path, 'latin1') : '';
}

function write(path: string, text: string, mode?: number): Promise<void> {
  return writeFileAtomic(path, Buffer.from(text, 'latin1'), mode === undefined ? {} : { mode });
}
