import { posix } from 'node:path';
import type { Files } from '../core/snapshot.js';
import { languageOfPath, languages } from './index.js';
import type { Command, Units } from './language.js';
import { within } from './paths.js';
import { hookCommands } from './pre-commit.js';
import { windowTests } from './python/index.js';
import { opensWindow } from './python/paths.js';
import { borrowedAdvice, borrowsPlaywright } from './web/borrowed.js';

export type { Command };

export const ecosystems: Units[] = [...new Set(languages.flatMap(({ units }) => units ?? []))];
const inOrder: Command['checks'][] = ['build', 'tests', 'types', 'lint', 'format'];

export const holdsTests = (path: string): boolean => ecosystems.some((units) => units.holdsTests(path));
const ecosystemOf = (path: string): Units | undefined => ecosystems.find(({ sources }) => sources.test(path));

/** The folders of the units around a file, the nearest first. */
function dirsAround(files: Files, { manifests }: Units, path: string): string[] {
  const dirs: string[] = [];
  for (let dir = posix.dirname(path); dir !== '.'; dir = posix.dirname(dir))
    if (manifests.some((name) => files.has(posix.join(dir, name)))) dirs.push(dir);
  return [...dirs, '.'];
}

/** The checks of the units that a change touches, and of those that depend on them. */
export function commandsFor(files: Files, changed: string[]): Command[] {
  const depth = (units: Units, path: string): number => dirsAround(files, units, path)[0]?.length ?? 0;
  const own = ecosystems.flatMap((units) => {
    // A file in no language belongs to the nearest units of any kind.
    const isOwn = (path: string): boolean =>
      units.sources.test(path) ||
      (!ecosystemOf(path) && ecosystems.every((other) => depth(other, path) <= depth(units, path)));
    const touched = [...new Set(changed.filter(isOwn).map((path) => dirsAround(files, units, path)[0] ?? '.'))];
    const chains = (units.dependents?.(files, touched) ?? touched).map((dir) => dirsAround(files, units, `${dir}/_`));
    const ownFiles = (dir: string): string[] =>
      changed.filter((path) => files.has(path) && isOwn(path) && dirsAround(files, units, path)[0] === dir);
    const lines = new Map([...new Set(chains.flat())].map((dir) => [dir, units.commands(files, dir, ownFiles(dir))]));
    return inOrder.flatMap((checks) => {
      const nearest = chains.flatMap((dirs) => dirs.find((dir) => lines.get(dir)?.[checks]) ?? []);
      return [...new Set(nearest)].map((dir) => ({ units, dir, checks, line: lines.get(dir)?.[checks] || '' }));
    });
  });
  // A changelog beside a fix in Python is no cause to run `make test` as well as pytest.
  const coded = own.filter(({ units }) => changed.some((path) => units.sources.test(path)));
  const needed = own.filter(
    (one) =>
      one.checks !== 'tests' ||
      coded.includes(one) ||
      !coded.some(({ dir, checks }) => dir === one.dir && checks === 'tests'),
  );
  const named = needed.map(({ units, ...command }) => {
    const isShared = needed.some(
      (one) => one.units !== units && one.dir === command.dir && one.checks === command.checks,
    );
    return isShared ? { ...command, language: titleOf(units) } : command;
  });
  return [...named, ...hookCommands(files, changed)];
}

const titleOf = (units?: Units): string | undefined => languages.find((one) => one.units === units)?.title;

/** The one of these commands that runs a test file. */
export function commandOf(commands: Command[], path: string): Command | undefined {
  const own = commands.filter(({ language }) => !language || language === titleOf(ecosystemOf(path)));
  return own.filter(({ dir }) => within(dir, path)).sort((a, b) => b.dir.length - a.dir.length)[0];
}

/** The command that runs one test file as the project would. Null where the language's own runner serves. */
export function commandForFile(files: Files, path: string): Command | null {
  const units = ecosystemOf(path);
  const command = units?.commandForFile?.(files, dirsAround(files, units, path), path);
  return command ? { ...command, checks: 'tests' } : null;
}

/** Where a new test of `source` belongs, how it is written, and the test of the project's that is most like it. */
export function testAdvice(
  files: Files,
  source: string,
  request: string,
  hasTools = false,
): { path: string; guide: string; sample?: string } {
  const { name: stem, ext } = posix.parse(source);
  // A page is tested as the scripts around it are.
  const isPage = languageOfPath(source)?.name === 'web';
  const units = ecosystemOf(isPage ? `${stem}.js` : source);
  const dirs = units ? dirsAround(files, units, source) : [];
  const tests = [...files.keys()].filter((path) => units?.holdsTests(path) && within(dirs[0] ?? '.', path));
  const sample = tests.find((path) => posix.basename(path).includes(stem)) ?? tests[0];
  const {
    folder = 'tests',
    name = (topic: string) => `${topic}_test${ext}`,
    guide = 'Use what the project uses for its tests.',
  } = units?.newTest?.(files, dirs, isPage ? source.replace(/\w+$/, 'js') : source, sample) ?? {};
  const topic = stem.replace(/\W/g, '_').replace(/^_+|_+$/g, '');
  // Where the file's own name is taken, the request's first telling words say what the tests are about.
  const words = [...new Set(request.toLowerCase().match(/\b[a-z]{5,20}\b/g))].filter((word) => !topic.includes(word));
  const paths = [0, 1, 2, 3].map((count) =>
    posix.join(folder, name([topic, ...[...words, 'cases', 'more'].slice(0, count)].join('_'))),
  );
  const usual = { path: paths.find((path) => !files.has(path)) ?? paths[0] ?? '', guide };
  // Only a Tester who can try its tests gets a screen to drive.
  if (hasTools && borrowsPlaywright(files)) return { ...borrowedAdvice(files, usual), sample };
  return { ...usual, sample, ...(hasTools && opensWindow(files) && { guide: `${guide} ${windowTests}` }) };
}

/** A manifest, a list of requirements or a lock file. */
export function isManifest(path: string): boolean {
  const name = posix.basename(path);
  return (
    ecosystems.some(({ manifests }) => manifests.includes(name)) ||
    isLockFile(path) ||
    /(?:^|\/)requirements[\w/-]*\.txt$/.test(path)
  );
}

export const isLockFile = (path: string): boolean =>
  /(?:[.-]lock(?:\.json|\.yaml)?|(?:^|\/)(?:go\.sum|npm-shrinkwrap\.json))$/.test(path);
