import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import { reported } from '../failures.js';
import type { Units } from '../language.js';
import { eachOf, relative, settingsAround, testFolder, within } from '../paths.js';
import { holdsTests, isSource, usesPytest } from './paths.js';
import { trace, watch } from './watch.js';

const testsIn = (files: Files, dir: string): string[] =>
  [...files.keys()].filter((path) => within(dir, path) && holdsTests(path));
const isDjango = (files: Files, dir: string): boolean => files.has(posix.join(dir, 'manage.py'));

const setsUpPytest = (files: Files, dir: string): boolean =>
  /^\[(?:tool[.:])?pytest/m.test(settingsAround(files, dir, /\.(?:toml|cfg|ini)$/).join('\n'));

/** Tests that are written for unittest are run by it, since pytest may not be installed. */
function testCommand(files: Files, dir: string): string | false {
  const tests = testsIn(files, dir);
  if (tests.length === 0) return false;
  if (usesPytest(files, tests) || setsUpPytest(files, dir)) return 'python3 -m pytest';
  return isDjango(files, dir) ? 'python3 manage.py test' : `python3 -m unittest ${relative(dir, tests)}`;
}

const settingsFile =
  /^(?:pyproject\.toml|setup\.cfg|tox\.ini|mypy\.ini|\.?ruff\.toml|\.flake8|\.?pylintrc|\.isort\.cfg|\.pre-commit-config\.yaml)$/;

export const units: Units = {
  sources: /\.pyi?$/,
  manifests: ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini'],
  holdsTests,
  commands(files, dir, changed) {
    const settings = settingsAround(files, dir, settingsFile).join('\n');
    // By a file of its own, a section, or a pre-commit hook.
    const uses = (tool: string): boolean =>
      new RegExp(`^(?:\\.?${tool}(?:\\.\\w+|rc)?$|\\[(?:tool\\.)?${tool}[.\\]])|- id: ${tool}(?:-check)?$`, 'm').test(
        settings,
      );
    const own = relative(dir, changed.filter(isSource));
    const onOwn = (wanted: boolean, tool: string): string | false => wanted && own !== '' && `${tool} ${own}`;
    const usesMypy = /^\[(?:tool\.)?mypy\]/m.test(settings);
    const hasFiles = /^(?:files|packages|modules) *=/m.test(
      /^\[(?:tool\.)?mypy\]\n((?:[^[\n].*\n|\n)*)/m.exec(settings)?.[1] ?? '',
    );
    const ruffFormats = uses('ruff') && !uses('black');
    return {
      tests: testCommand(files, dir),
      types: usesMypy && `python3 -m mypy${hasFiles ? '' : ' .'}`,
      lint: eachOf([
        onOwn(uses('ruff'), 'ruff check --no-fix --force-exclude --output-format concise'),
        onOwn(uses('flake8'), 'flake8'),
        onOwn(uses('pylint'), 'pylint'),
      ]),
      format: eachOf([
        onOwn(uses('isort'), 'isort --filter-files'),
        onOwn(uses('ruff'), 'ruff check --force-exclude --fixable I001 --fix-only'),
        onOwn(uses('black'), 'black'),
        onOwn(ruffFormats, 'ruff format --force-exclude'),
      ]),
    };
  },
  watch,
  trace,
  idle: /^There are no \.py\[i\] files|no issues found in 0 source files/m,
  commandForFile(files, [dir = '.'], path) {
    if (usesPytest(files, [path]) && setsUpPytest(files, dir))
      return { dir, line: `python3 -m pytest ${relative(dir, [path])}` };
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
