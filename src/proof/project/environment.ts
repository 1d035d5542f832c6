import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import which from 'which';
import type { Files } from '../../core/snapshot.js';
import { MiB } from '../../sandbox/limits.js';
import type { BoxSetup } from '../../sandbox/sandbox.js';
import { findInterpreter } from '../../toolchains/python/interpreter.js';
import { linkNodeModules } from './node-modules.js';
import { foldersWith, pythonFolders } from './units.js';

export type Tools = Pick<BoxSetup, 'readable' | 'path' | 'env'>;

/** A real project's tests and builds need more than a generated program does. */
export const projectLimits = { memoryBytes: 4096 * MiB, processes: 512, outputBytes: 16 * MiB, diskBytes: 4096 * MiB };

export function combined(all: Tools[]): Tools {
  return {
    readable: all.flatMap(({ readable = [] }) => readable),
    path: all.flatMap(({ path = [] }) => path),
    env: Object.assign({}, ...all.map(({ env }) => env)),
  };
}

/** Links the installed packages into the copy. Node itself is in every box. */
export function nodeTools(live: string, copy: string, files: Files): Tools {
  const bin = dirname(realpathSync(process.execPath));
  const managers = ['npm', 'corepack', 'pnpm', 'yarn'].map((name) => join(bin, '../lib/node_modules', name));
  const modules = linkNodeModules(live, copy, [...new Set(['.', ...foldersWith(files, ['package.json'])])]);
  const env = { CI: 'true', NO_COLOR: '1', npm_config_update_notifier: 'false' };
  return { readable: [bin, ...managers, ...modules], path: [bin], env };
}

/**
 * The project's virtual environment, or the active one, or else the packages of the Python on the PATH.
 * Nothing in the project's own environment is run here, outside the sandbox.
 */
export async function pythonTools(live: string, files: Files): Promise<Tools> {
  const host = await findInterpreter();
  const own = [...new Set(['.', ...pythonFolders(files)])].flatMap((dir) =>
    ['.venv', 'venv', 'env'].map((name) => posix.join(dir, name)).filter((path) => !files.has(`${path}/pyvenv.cfg`)),
  );
  const environment = [...own.map((path) => join(live, path)), process.env.VIRTUAL_ENV].find(
    (dir) => dir && existsSync(join(dir, 'pyvenv.cfg')) && existsSync(join(dir, 'bin/python3')),
  );
  const env = { PYTEST_ADDOPTS: '-rfE --tb=short --maxfail=0 --continue-on-collection-errors', COLUMNS: '200' };
  if (!environment) return { readable: host.prefixes, path: [dirname(host.executable)], env };
  const [, prefix, version] = /^(.+)\/bin\/(python3\.\d+)$/.exec(realpathSync(join(environment, 'bin/python3'))) ?? [];
  const installation = prefix && existsSync(join(prefix, 'lib', version ?? '', 'os.py')) ? [prefix] : [];
  return { readable: [environment, ...installation], path: [join(environment, 'bin')], env };
}

/** Go and Rust, with the packages that they have downloaded, where the project has a manifest for them. */
export async function compilerTools(files: Files): Promise<Tools> {
  const tools: Tools[] = [];
  const go = foldersWith(files, ['go.mod']).length > 0 && (await which('go', { nothrow: true }));
  if (go) {
    const root = dirname(dirname(realpathSync(go)));
    const cache = process.env.GOMODCACHE ?? join(process.env.GOPATH ?? join(homedir(), 'go'), 'pkg/mod');
    const env = { GOMODCACHE: cache, GOPROXY: 'off', GOTOOLCHAIN: 'local' };
    tools.push({ readable: [root, cache], path: [join(root, 'bin')], env });
  }
  if (foldersWith(files, ['Cargo.toml']).length > 0) {
    const cargo = process.env.CARGO_HOME ?? join(homedir(), '.cargo');
    const rustup = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
    // Not all of Cargo's folder, which holds the token for publishing.
    const readable = [rustup, ...['bin', 'registry', 'git'].map((name) => join(cargo, name))];
    tools.push({ readable, path: [join(cargo, 'bin')], env: { CARGO_HOME: cargo, RUSTUP_HOME: rustup } });
  }
  return combined(tools);
}

/** Paths within the box's own copy, which is only known once it is open. They come before an editable install. */
export function copyVariables(files: Files, workDir: string, dir: string): { PYTHONPATH: string; binaries: string[] } {
  const roots = [...new Set([dir, '.', ...pythonFolders(files)])].flatMap((root) => [root, posix.join(root, 'src')]);
  // A src folder that is a package itself is imported by that name.
  const importable = roots.filter((root) => !root.endsWith('src') || !files.has(`${root}/__init__.py`));
  return {
    PYTHONPATH: importable.map((root) => posix.join(workDir, root)).join(':'),
    binaries: [dir, '.'].map((root) => posix.join(workDir, root, 'node_modules/.bin')),
  };
}
