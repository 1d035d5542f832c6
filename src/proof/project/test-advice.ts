import { posix } from 'node:path';
import { hashBytes } from '../../core/hash.js';
import type { Files } from '../../core/snapshot.js';
import { holdsTests, packageOf, relative, type Unit, unitsAround, usesPytest, within } from './units.js';

/** How each framework is asked to run one file. */
const frameworks = { vitest: 'vitest run', jest: 'jest', mocha: 'mocha', ava: 'ava', tape: 'tape' };

function frameworkOf(files: Files, path: string): { dir: string; name: keyof typeof frameworks } | undefined {
  for (const { dir } of unitsAround(files, path)) {
    const { scripts, devDependencies } = packageOf(files, dir);
    const names = Object.keys(frameworks) as (keyof typeof frameworks)[];
    const name =
      names.find((each) => scripts.test?.split(/\W/).includes(each)) ?? names.find((each) => devDependencies[each]);
    if (name) return { dir, name };
  }
  return undefined;
}

/** The command that runs one test file as the project would. Null where the language's own runner serves. */
export function commandForFile(files: Files, path: string): { dir: string; line: string } | null {
  const [{ dir, kind } = { dir: '.', kind: 'make' } as Unit] = unitsAround(files, path);
  if (kind === 'go') return { dir: posix.dirname(path), line: 'go test .' };
  if (kind === 'rust') return { dir, line: `cargo test --offline --test ${relative('.', [posix.parse(path).name])}` };
  if (kind === 'python') {
    const django = files.has(posix.join(dir, 'manage.py')) && !usesPytest(files, [path]);
    const module = relative(dir, [path.replace(/\.py$/, '')]).replaceAll('/', '.');
    return django ? { dir, line: `python3 manage.py test ${module}` } : null;
  }
  const framework = kind === 'node' && !files.get(path)?.includes('node:test') && frameworkOf(files, path);
  return framework
    ? { dir: framework.dir, line: `${frameworks[framework.name]} ${relative(framework.dir, [path])}` }
    : null;
}

/** Where a new test of `source` belongs, how it is written, and the test of the project's that is most like it. */
export function testAdvice(
  files: Files,
  source: string,
  request: string,
): { path: string; guide: string; sample?: string } {
  const { dir, kind } = unitsAround(files, source)[0] ?? { dir: '.', kind: 'make' };
  const { name, ext, dir: folder } = posix.parse(source);
  const tests = [...files.keys()].filter(
    (path) => holdsTests(path) && within(dir, path) && unitsAround(files, path)[0]?.kind === kind,
  );
  const sample = tests.find((path) => posix.basename(path).includes(name)) ?? tests[0];
  const besideCode = kind === 'go' || (sample !== undefined && !/(?:^|\/)(?:tests?|__tests__)\//.test(sample));
  const home = besideCode
    ? folder
    : sample
      ? posix.dirname(sample)
      : posix.join(dir, kind === 'node' ? 'test' : 'tests');
  const suffix = /\.(?:test|spec)\.\w+$/.exec(sample ?? '')?.[0] ?? `.test${ext}`;
  const pathFor = (topic: string): string =>
    posix.join(home, kind === 'python' ? `test_${topic}.py` : kind === 'node' ? topic + suffix : `${topic}_test${ext}`);
  const topic = name.replace(/\W/g, '_').replace(/^_+|_+$/g, '');
  const path = files.has(pathFor(topic)) ? pathFor(`${topic}_${hashBytes(request).slice(0, 4)}`) : pathFor(topic);
  const guides: Partial<Record<Unit['kind'], string>> = {
    python: `Use ${usesPytest(files, tests) ? 'pytest' : 'unittest'}.`,
    node: `Use ${frameworkOf(files, path)?.name ?? 'node:test and node:assert/strict'}, and import as the project does.`,
  };
  return { path, sample, guide: guides[kind] ?? 'Use what the project uses for its tests.' };
}
