import { posix } from 'node:path';
import { quote } from 'shell-quote';
import type { Files } from '../../core/snapshot.js';
import { type Failure, reported } from '../failures.js';
import type { Units } from '../language.js';
import { eachOf, relative, settingsAround, testFolder, within } from '../paths.js';
import { borrowedFolder, isBorrowedTest } from '../web/borrowed.js';
import { trace } from './coverage.js';
import { appIn, type Package, packageOf, packagesIn } from './package-file.js';
import { holdsTests as isNamedTest } from './paths.js';
import { watch } from './watch.js';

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
  // Browser tests in a folder of their own name no package, and yet depend on all.
  if (
    touched.length > 0 &&
    files.has(`${borrowedFolder}/package.json`) &&
    files.get('SPEC.md')?.includes(`${borrowedFolder}/`)
  )
    reached.add(borrowedFolder);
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

const settingsFile =
  /^(?:package\.json|\.pre-commit-config\.yaml|biome\.jsonc?|(?:eslint|prettier)\.config\..*|\.(?:eslint|prettier|oxlint)rc.*)$/;

/** A step of a script that only looks at the code. One that fails on an untouched file must not keep the tests from running. */
const onlyLooks =
  /^(?:(?:npx|npm run|pnpm(?: run)?|yarn(?: run)?) (?:-\S+ )*)?(?:prettier|eslint|oxlint|biome|xo|standard|stylelint|(?:\w+:)?(?:lint|format|fmt)[\w:-]*|tsc .*--noEmit|(?:(?:npm|pnpm|yarn)\S* )?aud(?:it)?)(?: |$)/;

function testCommand(files: Files, { dir, scripts }: Package): string | false {
  if (scripts.test && !scripts.test.includes('no test specified')) {
    const steps = [scripts.pretest, scripts.test, scripts.posttest].flatMap((script) => script?.split(' && ') ?? []);
    const needed = steps.filter((step) => !onlyLooks.test(step));
    return needed.length === steps.length ? 'npm test' : needed.length > 0 && needed.join(' && ');
  }
  const plain = [...files.keys()].filter(
    (path) =>
      within(dir, path) &&
      holdsTests(path) &&
      /\.[cm]?js$/.test(path) &&
      /["'](?:node:test|(?:node:)?assert)/.test(files.get(path) ?? ''),
  );
  return plain.length > 0 && `node --test ${relative(dir, plain)}`;
}

/** Declarations and their tests go with plain JavaScript too. */
const typedSource = /(?<!\.(?:d|tst|test-d))\.(?:[cm]?ts|tsx|vue|svelte)$/;

function typeCommand(files: Files, { dir, scripts, devDependencies, dependencies }: Package): string | false {
  const name = ['typecheck', 'type-check', 'check-types', 'check'].find((each) =>
    (each === 'check' ? /^svelte-/ : /./).test(scripts[each] ?? ''),
  );
  const settings = files.get(posix.join(dir, 'tsconfig.json'));
  // Without -b, settings that only refer to others check nothing.
  const refers = /"references"\s*:\s*\[\s*\{/.test(settings ?? '');
  if (name && !(refers && /^(?:vue-)?tsc(?: --noEmit)?$/.test(scripts[name] ?? ''))) return `npm run ${name}`;
  // Next.js writes types of its own, and checks them as it builds.
  if (settings === undefined || (dependencies.next && appIn(files) === dir)) return false;
  // Plain JavaScript often has such settings for the editor's hints alone, and has never met them.
  const isHint =
    /"checkJs"\s*:\s*true/.test(settings) &&
    !/\btsc\b/.test(settingsAround(files, dir, /^package\.json$/).join()) &&
    ![...files.keys()].some((path) => within(dir, path) && typedSource.test(path));
  if (isHint) return false;
  return `${devDependencies['vue-tsc'] ? 'vue-tsc' : 'tsc'} ${refers ? '-b' : '--noEmit'} --pretty false`;
}

export const units: Units = {
  sources: /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
  manifests: ['package.json'],
  holdsTests,
  commands(files, dir, changed) {
    const own = packageOf(files, dir);
    const settings = settingsAround(files, dir, settingsFile).join('\n');
    const on = (configured: RegExp, kinds: RegExp, tool: string): string | false => {
      const paths = changed.filter((path) => kinds.test(path));
      return configured.test(settings) && paths.length > 0 && `${tool} ${relative(dir, paths)}`;
    };
    const [code, any] = [units.sources, /(?<!lock)\.(?:[cm]?[jt]sx?|vue|svelte|s?css|html|json|md|ya?ml)$/];
    const biome = 'biome %s --no-errors-on-unmatched --files-ignore-unknown=true';
    return {
      build: appIn(files) === dir && 'npm run build',
      tests: testCommand(files, own),
      types: typeCommand(files, own),
      lint: eachOf([
        on(/^(?:eslint\.config\.|\.eslintrc)|"eslintConfig":/m, code, 'eslint --quiet'),
        on(/^biome\.json/m, code, `${biome.replace('%s', 'lint')} --reporter=github`),
        on(/^\.oxlintrc/m, code, 'oxlint --quiet --format unix'),
      ]),
      format:
        on(
          /^(?:prettier\.config\.|\.prettierrc)|"prettier":|- id: prettier$/m,
          any,
          'prettier --write --ignore-unknown',
        ) || on(/^biome\.json/m, any, `${biome.replace('%s', 'check')} --linter-enabled=false --write`),
    };
  },
  watch,
  trace,
  idle: /error TS1800[23]:/,
  dependents,
  prelude: builds,
  commandForFile(files, dirs, path) {
    const text = files.get(path) ?? '';
    if (text.includes('@playwright/test')) {
      const own = dirs.find((each) => packageOf(files, each).devDependencies['@playwright/test']);
      const dir = own ?? (isBorrowedTest(path, files) ? borrowedFolder : '.');
      return { dir, line: `playwright test ${relative(dir, [path])}` };
    }
    const framework = !text.includes('node:test') && frameworkOf(files, dirs);
    if (!framework) return null;
    return { dir: framework.dir, line: `${frameworks.get(framework.name)} ${relative(framework.dir, [path])}` };
  },
  newTest: (files, dirs, source, sample) => ({
    folder: testFolder(source, sample, posix.join(dirs[0] ?? '.', 'test')),
    name: (topic) => topic + (/\.(?:test|spec)\.\w+$/.exec(sample ?? '')?.[0] ?? `.test${posix.extname(source)}`),
    guide: `Use ${(files.get(sample ?? '')?.includes('@playwright/test') ? '@playwright/test' : frameworkOf(files, dirs)?.name) ?? 'node:test and node:assert/strict'}, and import as the project does.`,
  }),
  failures: (lines) => [...failureLines.flatMap((pattern) => reported(lines, pattern)), ...mochaFailures(lines)],
};
