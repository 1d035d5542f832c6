import { posix } from 'node:path';
import { quote } from 'shell-quote';
import { z } from 'zod';
import type { Files } from '../../core/snapshot.js';
import { plainText } from '../../core/text.js';
import { type Failure, reported } from '../failures.js';
import type { Units } from '../language.js';
import { foldersWith, relative, testFolder, within } from '../paths.js';
import { holdsTests as isNamedTest } from './paths.js';

const names = z.record(z.string(), z.string()).catch({});
const packageFile = z.object({
  name: z.string().optional().catch(undefined),
  description: z.string().optional().catch(undefined),
  type: z.enum(['module', 'commonjs']).optional().catch(undefined),
  main: z.string().catch(''),
  exports: z.unknown().optional(),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  peerDependencies: names,
});
type Package = z.infer<typeof packageFile> & { dir: string };

export function packageOf(files: Files, dir = '.'): Package {
  try {
    return { dir, ...packageFile.parse(JSON.parse(plainText(files.get(posix.join(dir, 'package.json')) ?? ''))) };
  } catch {
    return { dir, ...packageFile.parse({}) };
  }
}

const packagesIn = (files: Files): Package[] =>
  foldersWith(files, ['package.json']).map((dir) => packageOf(files, dir));
const holdsTests = (path: string): boolean =>
  isNamedTest(path) || /(?:^|\/)(?:tests?|__tests__)(?:\/[^/]*)?\.[cm]?[jt]sx?$/.test(path);

/** How each framework is asked to run one file. */
const frameworks = new Map(
  Object.entries({ vitest: 'vitest run', jest: 'jest', mocha: 'mocha', ava: 'ava', tape: 'tape' }),
);

function frameworkOf(files: Files, dirs: string[]): { dir: string; name: string } | undefined {
  for (const dir of dirs) {
    const { scripts, devDependencies } = packageOf(files, dir);
    const name = [...(scripts.test?.split(/\W/) ?? []), ...Object.keys(devDependencies)].find((each) =>
      frameworks.has(each),
    );
    if (name) return { dir, name };
  }
  return undefined;
}

function dependents(files: Files, touched: string[]): string[] {
  const reached = new Set(touched);
  const packages = touched.length > 0 ? packagesIn(files) : [];
  for (const dir of reached) {
    const name = packages.find((each) => each.dir === dir)?.name ?? '';
    for (const { dir: other, dependencies, devDependencies, peerDependencies } of packages)
      if (Object.hasOwn({ ...dependencies, ...devDependencies, ...peerDependencies }, name)) reached.add(other);
  }
  return [...reached];
}

/** Build output is ignored and so not in the copy. Packages that others import through it are built first, in order. */
function builds(files: Files, workDir: string): string[] {
  const packages = packagesIn(files);
  const needed = new Set<Package>();
  const seen = new Set<string>();
  const visit = ({ dependencies, devDependencies }: Package): void => {
    for (const name of Object.keys({ ...dependencies, ...devDependencies })) {
      const used = seen.has(name) ? undefined : packages.find((each) => each.name === name);
      seen.add(name);
      if (!used) continue;
      visit(used);
      const entry = used.main || /"(\.\/[^"*]+\.[cm]?[jt]s)"/.exec(JSON.stringify(used.exports ?? ''))?.[1];
      if (used.scripts.build && entry && !files.has(posix.join(used.dir, entry))) needed.add(used);
    }
  };
  packages.forEach(visit);
  return [...needed].map(({ dir }) => `(cd ${quote([posix.join(workDir, dir)])} && npm run --silent build)`);
}

/** Mocha numbers its failures, and spreads each one's name over several lines. */
function mochaFailures(lines: string[]): Failure[] {
  const summary = lines.slice(lines.findIndex((line) => /^ {2}\d+ failing$/.test(line)) >>> 0).join('\n');
  return [...summary.matchAll(/^ {2}\d+\) ((?:.*\n){0,8}?.*):$/gm)].map(({ 1: name = '', index }) => ({
    name: name.replace(/\s+/g, ' '),
    lines: summary.slice(index, index + 1500).split('\n', 12),
  }));
}

const failureLines = [
  /^\s*not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)$/, // TAP
  /^\s*[✖✘] (?!failing tests:|\d+ problems?)(.+)$/, // node:test, ava
  /^\s*FAIL +(\S+(?: > .+| \[ .+)?)$/, // vitest, jest
  /^\s*● (?!Console)(.+)$/, // jest
];

export const units: Units = {
  sources: /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
  manifests: ['package.json'],
  holdsTests,
  commands(files, dir) {
    const { scripts } = packageOf(files, dir);
    const script = ['typecheck', 'type-check', 'check-types'].find((name) => scripts[name]);
    const plain = [...files.keys()].filter(
      (path) =>
        within(dir, path) &&
        holdsTests(path) &&
        /\.[cm]?js$/.test(path) &&
        /["'](?:node:test|(?:node:)?assert)/.test(files.get(path) ?? ''),
    );
    const hasScript = scripts.test && !scripts.test.includes('no test specified');
    return {
      tests: hasScript ? 'npm test' : plain.length > 0 && `node --test ${relative(dir, plain)}`,
      types: script
        ? `npm run ${script}`
        : files.has(posix.join(dir, 'tsconfig.json')) && 'tsc --noEmit --pretty false',
    };
  },
  dependents,
  prelude: builds,
  commandForFile(files, dirs, path) {
    const framework = !files.get(path)?.includes('node:test') && frameworkOf(files, dirs);
    if (!framework) return null;
    return { dir: framework.dir, line: `${frameworks.get(framework.name)} ${relative(framework.dir, [path])}` };
  },
  newTest: (files, dirs, source, sample) => ({
    folder: testFolder(source, sample, posix.join(dirs[0] ?? '.', 'test')),
    name: (topic) => topic + (/\.(?:test|spec)\.\w+$/.exec(sample ?? '')?.[0] ?? `.test${posix.extname(source)}`),
    guide: `Use ${frameworkOf(files, dirs)?.name ?? 'node:test and node:assert/strict'}, and import as the project does.`,
  }),
  failures: (lines) => [...failureLines.flatMap((pattern) => reported(lines, pattern)), ...mochaFailures(lines)],
};
