import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import which from 'which';
import type { Files } from '../core/snapshot.js';
import type { Tools } from '../sandbox/sandbox.js';
import { scriptsIn } from './environment.js';
import { compilerErrors, type Failure, reported } from './failures.js';
import type { Command } from './language.js';
import { relative } from './paths.js';
import { foldersOf } from './python/venv.js';

const settings = '.pre-commit-config.yaml';

/** The project's hooks on the changed files: as a formatter, since many mend what they find, and as a check. */
export function hookCommands(files: Files, changed: string[]): Command[] {
  const paths = relative(
    '.',
    changed.filter((path) => files.has(path)),
  );
  if (!files.has(settings) || paths === '') return [];
  return (['hooks', 'format'] as const).map((checks) => ({
    dir: '.',
    checks,
    line: `pre-commit run --files ${paths}`,
  }));
}

/** A hook that failed before may have a new finding, so both are named. */
export const hookFailures = (lines: string[]): Failure[] => [
  ...compilerErrors(lines),
  ...reported(lines, /^- hook id: (\S+)$/),
];

export function hookObstacle(output: string): string | undefined {
  if (/^\[INFO\] (?:Initializing|Installing) environment/m.test(output))
    return 'Its hooks are not installed. Run `pre-commit install-hooks` in the project once.';
  const [, tool] = /^Executable `(.+)` not found$/m.exec(output) ?? [];
  return tool && `A hook needs \`${tool}\`, which is not installed.`;
}

/** Hooks come from git hosts, which no box reaches. So it reads the user's own pre-commit, and what that has installed. */
export async function hookTools(files: Files, cacheDir: string): Promise<Tools> {
  if (!files.has(settings)) return {};
  const { PRE_COMMIT_HOME, XDG_CACHE_HOME = join(homedir(), '.cache') } = process.env;
  const store = PRE_COMMIT_HOME ?? join(XDG_CACHE_HOME, 'pre-commit');
  // The store also holds the unstaged changes of other projects, as patches.
  const installed = (existsSync(store) ? readdirSync(store) : []).filter((name) => /^repo|^db\.db$/.test(name));
  const found = await which('pre-commit', { nothrow: true });
  // pipx and uv give it an environment of its own.
  const own = found ? join(realpathSync(found), '../..') : '/';
  const venv = ['pyvenv.cfg', 'bin/python3'].every((name) => existsSync(join(own, name))) ? foldersOf(own) : [];
  // A box has no repository, and some hooks refuse the usual names of a branch.
  const script = `PATH=\${PATH%%"\${0%/*}":*}\${PATH#*"\${0%/*}":}:${quote([join(own, 'bin')])}
command -v pre-commit > /dev/null || { echo "sh: pre-commit: not found" >&2; exit 127; }
[ -e .git ] || { git -c init.defaultBranch=surefoot init -q && git add -A; }
mkdir -p ~/.cache/pre-commit && cp -f ${quote([join(store, 'db.db')])} ~/.cache/pre-commit 2> /dev/null
RUFF_OUTPUT_FORMAT=concise exec pre-commit "$@"`;
  const bin = await scriptsIn(cacheDir, { 'pre-commit': script });
  return { path: [bin], readable: [bin, ...venv, ...installed.map((name) => join(store, name))] };
}
