import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import { reported } from '../failures.js';
import type { Units } from '../language.js';
import { relative, testFolder, within } from '../paths.js';
import { holdsTests, usesPytest } from './paths.js';

const testsIn = (files: Files, dir: string): string[] =>
  [...files.keys()].filter((path) => within(dir, path) && holdsTests(path));
const isDjango = (files: Files, dir: string): boolean => files.has(posix.join(dir, 'manage.py'));

/** Tests that are written for unittest are run by it, since pytest may not be installed. */
function testCommand(files: Files, dir: string): string | false {
  const tests = testsIn(files, dir);
  if (tests.length === 0) return false;
  if (usesPytest(files, tests)) return 'python3 -m pytest';
  return isDjango(files, dir) ? 'python3 manage.py test' : `python3 -m unittest ${relative(dir, tests)}`;
}

export const units: Units = {
  sources: /\.pyi?$/,
  manifests: ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini'],
  holdsTests,
  commands(files, dir) {
    const settings = ['pyproject.toml', 'setup.cfg', 'mypy.ini'].map((name) => files.get(posix.join(dir, name)));
    const usesMypy = /^\[(?:tool\.)?mypy\]/m.test(settings.join('\n'));
    return { tests: testCommand(files, dir), types: usesMypy && 'python3 -m mypy .' };
  },
  commandForFile(files, [dir = '.'], path) {
    const module = relative(dir, [path.replace(/\.py$/, '')]).replaceAll('/', '.');
    return isDjango(files, dir) && !usesPytest(files, [path])
      ? { dir, line: `python3 manage.py test ${module}` }
      : null;
  },
  newTest: (files, [dir = '.'], source, sample) => ({
    folder: testFolder(source, sample, posix.join(dir, 'tests')),
    name: (topic) => `test_${topic}.py`,
    guide: `Use ${usesPytest(files, testsIn(files, dir)) ? 'pytest' : 'unittest'}.`,
  }),
  failures: (lines) => [
    ...reported(
      lines,
      /^(?:FAILED|ERROR|SUBFAIL\S*) (\S+\.py(?:::.+?)?)(?: - .*)?$/,
      (line, name) => line.startsWith('_') && line.includes(` ${name.replace(/^\S+?::/, '').replaceAll('::', '.')} _`),
    ),
    ...reported(lines, /^(?:FAIL|ERROR): (\S+ \(.+)$/),
  ],
};
