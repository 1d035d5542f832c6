import { posix } from 'node:path';
import { quote } from 'shell-quote';
import { z } from 'zod';
import type { Files } from '../../core/snapshot.js';

/** A package of the project: a folder with its own manifest, and so its own checks. */
export interface Unit {
  /** `.` for the project's root. */
  dir: string;
  kind: 'node' | 'python' | 'go' | 'rust' | 'make';
}

export interface Command {
  dir: string;
  checks: 'tests' | 'types';
  line: string;
}

const manifests: [Unit['kind'], sources: RegExp, names: string[]][] = [
  ['node', /\.(?:[cm]?[jt]sx?|vue|svelte)$/, ['package.json']],
  ['python', /\.pyi?$/, ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini']],
  ['go', /\.go$/, ['go.mod']],
  ['rust', /\.rs$/, ['Cargo.toml']],
  ['make', /\.(?:c|h|cc|cpp|hpp|sh)$/, ['Makefile']],
];

const names = z.record(z.string(), z.string()).catch({});
const packageFile = z.object({
  name: z.string().catch(''),
  main: z.string().catch(''),
  exports: z.unknown().optional(),
  ...{ scripts: names, dependencies: names, devDependencies: names, peerDependencies: names },
});

export function packageOf(files: Files, dir: string): z.infer<typeof packageFile> {
  try {
    return packageFile.parse(JSON.parse(files.get(posix.join(dir, 'package.json')) ?? ''));
  } catch {
    return packageFile.parse({});
  }
}

export function foldersWith(files: Files, fileNames: string[]): string[] {
  return [...new Set([...files.keys()].filter((path) => fileNames.includes(posix.basename(path))).map(posix.dirname))];
}

export const pythonFolders = (files: Files): string[] => foldersWith(files, manifests[1]?.[2] ?? []);
export const within = (dir: string, path: string): boolean => dir === '.' || path.startsWith(`${dir}/`);
export const holdsTests = (path: string): boolean =>
  /(?:^|\/)(?:test[_-][^/]*|tests?|[^/]*[._](?:test|spec))\.(?:py|[cm]?[jt]sx?|go)$|(?:^|\/)(?:tests?|__tests__)\/[^/]*\.(?:[cm]?[jt]sx?|rs)$/.test(
    path,
  );

/** The packages around a file, the nearest first. A file in no language belongs to packages of every kind. */
export function unitsAround(files: Files, path: string): Unit[] {
  const own = manifests.filter(([, sources]) => sources.test(path));
  const units: Unit[] = [];
  for (let dir = posix.dirname(path); ; dir = posix.dirname(dir)) {
    for (const [kind, , fileNames] of own.length > 0 ? own : manifests) {
      // Scripts need no manifest.
      const bare = dir === '.' && (kind === 'python' || kind === 'node');
      if (bare || fileNames.some((name) => files.has(posix.join(dir, name)))) units.push({ dir, kind });
    }
    if (dir === '.') return units;
  }
}

/** The checks of the packages that a change touches, and of those that depend on them. */
export function commandsFor(files: Files, changed: string[]): Command[] {
  const known = new Map<string, Command[]>();
  const of = (unit: Unit): Command[] => {
    const key = `${unit.kind} ${unit.dir}`;
    if (!known.has(key)) known.set(key, commandsOf(files, unit));
    return known.get(key) ?? [];
  };
  const touched = changed.map((path) => unitsAround(files, path));
  const affected = dependents(
    files,
    touched.flatMap((units) => units.slice(0, 1)),
  );
  const chains = [...touched, ...affected.map((dir) => unitsAround(files, posix.join(dir, 'index.js')))];
  const nearest = (units: Unit[], checks: Command['checks']): Command[] =>
    units
      .flatMap(of)
      .filter((command) => command.checks === checks)
      .slice(0, 1);
  return [...new Set(chains.flatMap((units) => [...nearest(units, 'tests'), ...nearest(units, 'types')]))];
}

function dependents(files: Files, touched: Unit[]): string[] {
  const reached = new Set(touched.filter(({ kind }) => kind === 'node').map(({ dir }) => dir));
  if (reached.size === 0) return [];
  const packages = foldersWith(files, ['package.json']).map((dir) => ({ dir, ...packageOf(files, dir) }));
  for (const dir of reached) {
    const name = packages.find((each) => each.dir === dir)?.name;
    for (const { dir: other, dependencies, devDependencies, peerDependencies } of name ? packages : [])
      if (Object.hasOwn({ ...dependencies, ...devDependencies, ...peerDependencies }, name ?? '')) reached.add(other);
  }
  return [...reached];
}

function commandsOf(files: Files, { dir, kind }: Unit): Command[] {
  const text = (name: string): string => files.get(posix.join(dir, name)) ?? '';
  const tests = [...files.keys()].filter((path) => within(dir, path) && holdsTests(path));
  const lines: Partial<Record<Command['checks'], string | false>> = {};
  if (kind === 'node') {
    const { scripts } = packageOf(files, dir);
    const script = ['typecheck', 'type-check', 'check-types'].find((name) => scripts[name]);
    const plain = tests.filter(
      (path) => /\.[cm]?js$/.test(path) && /["'](?:node:test|(?:node:)?assert)/.test(files.get(path) ?? ''),
    );
    const hasScript = scripts.test && !scripts.test.includes('no test specified');
    lines.tests = hasScript ? 'npm test' : plain.length > 0 && `node --test ${relative(dir, plain)}`;
    lines.types = script ? `npm run ${script}` : text('tsconfig.json') !== '' && 'tsc --noEmit --pretty false';
  } else if (kind === 'python') {
    const own = tests.filter((path) => path.endsWith('.py'));
    lines.tests = own.length > 0 && pythonTests(files, dir, own);
    const usesMypy = /^\[(?:tool\.)?mypy\]/m.test(['pyproject.toml', 'setup.cfg', 'mypy.ini'].map(text).join('\n'));
    lines.types = usesMypy && 'python3 -m mypy .';
  } else if (kind === 'make') lines.tests = /^test *:/m.test(text('Makefile')) && 'make test';
  else lines.tests = kind === 'go' ? 'go test ./...' : 'cargo test --offline --no-fail-fast';
  return (['tests', 'types'] as const).flatMap((checks) =>
    lines[checks] ? [{ dir, checks, line: lines[checks] }] : [],
  );
}

/** Tests that are written for unittest are run by it, since pytest may not be installed. */
function pythonTests(files: Files, dir: string, tests: string[]): string {
  if (files.has(posix.join(dir, 'manage.py')) && !usesPytest(files, tests)) return 'python3 manage.py test';
  return usesPytest(files, tests) ? 'python3 -m pytest' : `python3 -m unittest ${relative(dir, tests)}`;
}

export function usesPytest(files: Files, tests: string[]): boolean {
  const plain = /^(?:(?:async )?def test|class Test\w*:|import pytest|from pytest)/m;
  return tests.some((path) => plain.test(files.get(path) ?? ''));
}

export function relative(dir: string, paths: string[]): string {
  return quote(paths.map((path) => posix.relative(`/${dir}`, `/${path}`).replace(/^-/, './-')));
}
