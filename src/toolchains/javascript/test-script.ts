import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import { shellPath } from '../paths.js';
import { asJson, packageOf } from './package-file.js';
import { holdsTests } from './paths.js';

/* Node's runner is told which files to run, so a script must also reach the tests that later requests add. */

/** Such as test/*.test.js, for a path that the shell takes as it is. */
const patternOf = (path: string): string => path.replace(/^((?:[\w-]+\/)*)[\w-]+(\.(?:test|spec)\.\w+)$/, '$1*$2');

/** Words for a shell that name these tests, and their future neighbours where that takes in no other file. */
export function namedTests(tests: string[], files: Files): string {
  const mixed = new Set([...files.keys()].filter((path) => !tests.includes(path)).map(patternOf));
  const word = (path: string): string =>
    patternOf(path) === path || mixed.has(patternOf(path)) ? shellPath(path) : patternOf(path);
  return [...new Set(tests.map(word))].join(' ');
}

/** package.json, if its test script would pass over some of these new files. A script of another shape is left alone. */
export function withTests(files: Files, added: string[]): Files {
  const { scripts } = packageOf(files);
  const steps = scripts.test?.split(' && ') ?? [];
  const at = steps.findIndex((step) => /^(?:node|(?:npx )?tsx) --test(?: [\w./*-]+\.[cm]?[jt]s)+$/.test(step));
  if (at < 0 && scripts.test !== 'playwright test') return new Map();
  const named = steps[at]?.split(' ').map(posix.normalize) ?? [];
  const missed = added.filter(
    (path) =>
      holdsTests(path) &&
      files.get(path)?.includes('node:test') &&
      !named.some((word) => word === path || word === patternOf(path)),
  );
  if (missed.length === 0) return new Map();
  const words = missed.map(shellPath).join(' ');
  const test = (at < 0 ? [...steps, `node --test ${words}`] : steps.with(at, `${steps[at]} ${words}`)).join(' && ');
  return new Map([
    ['package.json', asJson({ ...JSON.parse(files.get('package.json') ?? ''), scripts: { ...scripts, test } })],
  ]);
}
