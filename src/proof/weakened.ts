import type { Weakening } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import { altersTestRun } from '../project/locks.js';
import { added } from '../toolchains/failures.js';
import { isTestFile, rulesFor } from './challenge/mutants.js';

/** The line that begins a test, in each runner's way. The first group that matched is its name. */
const declaration = new RegExp(
  [
    String.raw`^[ \t]*(?:@.*\n[ \t]*)*(?:async )?def (test\w*)`,
    String.raw`^[ \t]*[xf]?(?:it|test)(?:\.\w+)*\(\s*(?:'(.+?)'|"(.+?)"|\x60(.+?)\x60)\s*,`,
    String.raw`^func (Test\w+)`,
    String.raw`^[ \t]*(?:#\[.*\]\s*)*#\[(?:\w+::)?test\b.*\]\s*(?:#\[.*\]\s*)*(?:async )?fn (\w+)`,
    String.raw`^[ \t]*(?:@.*\s*)?@\w*Test\b.*\s*(?:@.*\s*)*(?:public )?void (\w+)`,
  ].join('|'),
  'gm',
);
const skips =
  /\.(?:skip\w*|only|todo|fixme|xfail|Skip\w*)\b|@(?:skip\w*|Disabled|Ignore)\b|expectedFailure|\b[xf](?:it|test|describe)\(|#\[ignore|\b(?:skip|todo): *[^f ]|\/\/go:build|collect_ignore|__test__ *= *False/g;
const assertions =
  /\bassert|\bexpect\w*\(|\bt\.(?:Error|Fatal|Fail|is|equal|deepEqual)|\brequire\.\w+\(|\braises\(|\.should\b/g;
const exact =
  /\bassert .*(?<![!=])==|(?<!Not|Almost|not|not\.to|not\.toStrict|notDeep|notStrict)[eE]quals?\(|(?<!not)\.toBe\(|assert_eq!|assertIs\(/g;
/** These let a failure pass, wherever in a test they are added. */
const forgiving =
  /\bor True\b|\|\| true\b|except(?: (?:AssertionError|Exception|BaseException))? *:\s*pass|catch *(?:\(\w*\))? *\{\s*\}|\bif \(?[fF]alse\b/g;
/** These take more than an exact comparison, which matters where they stand in the place of one. */
const lenient =
  /\bapprox\(|[rR]aises\((?:Base)?Exception\b|\.toThrow(?:Error)?\(\)|\bexpect\.any(?:thing)?\(|\bassert\w*\(?[tT]rue\)?;?$/gm;
const count = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0;
const withoutComments = (text: string): string =>
  text.replace(/^[ \t]*(?:#(?!\[)|\/\/(?!go:)).*$|^[ \t]*\/\*[\s\S]*?\*\//gm, '');

/** The tests in a file by name, each with its text up to the next. */
export function testsIn(text: string): Map<string, string> {
  const found = [...text.matchAll(declaration)];
  const starts = found.map(({ index, 1: inPython }) => (inPython ? decoratedFrom(text, index) : index));
  const tests = new Map<string, string>();
  for (const [at, match] of found.entries()) {
    const name = match.slice(1).find(Boolean) ?? '';
    tests.set(name, (tests.get(name) ?? '') + text.slice(starts[at], starts[at + 1]));
  }
  return tests;
}

/** Where a Python function's decorators begin, those of several lines included. */
function decoratedFrom(text: string, index: number): number {
  const depth = (line: string): number => line.search(/\S/);
  const own = depth(text.slice(index, index + 200));
  let start = index;
  for (let end = index; end > 0; ) {
    const from = end > 1 ? text.lastIndexOf('\n', end - 2) + 1 : 0;
    const line = text.slice(from, end);
    const isInner = depth(line) < 0 || depth(line) > own || /^\s*[)\]]/.test(line);
    if (!isInner && line[own] !== '@') break;
    if (!isInner) start = from;
    end = from;
  }
  return start;
}

function linesOf(text: string): { name: string }[] {
  return text.split('\n').map((line) => ({ name: line.trim() }));
}

/** The values in a test, which a new name or a move leaves as they were. */
function valuesOf(name: string, text: string): string[] {
  return (
    text
      .replace(name, '')
      .match(/\b\d[\d.]*|\[\]|'[^'\n]*'|"[^"\n]*"/g)
      ?.map((value) => value.replaceAll('"', "'")) ?? []
  );
}

/** The project's tests that a change deletes, skips, loosens or switches off. `words` are the user's own. */
export function weakenedTests(
  before: Files,
  after: Files,
  changed: string[],
  testCommand = '',
  words = '',
): Weakening[] {
  const paths = changed.filter((path) => isTestFile(path) || rulesFor(path)?.testsFrom);
  const read = (files: Files, path: string): string => withoutComments(files.get(path) ?? '');
  const arrived = paths.flatMap((path) =>
    [...testsIn(read(after, path))].filter(([name]) => !testsIn(read(before, path)).has(name)),
  );
  const found: Weakening[] = [];
  for (const path of paths.filter((each) => before.has(each))) {
    const [was, is] = [read(before, path), read(after, path)];
    const tests = testsIn(is);
    const gone = new Set(added(linesOf(is), linesOf(was)).flatMap(({ name }) => name || []));
    let skipsInOld = 0;
    for (const [test, old] of testsIn(was)) {
      const holdsAll = ([name, text]: [string, string]): boolean =>
        name === test || valuesOf(test, old).every((value) => valuesOf(name, text).includes(value));
      const isRewritten = linesOf(old).some(({ name }) => gone.has(name));
      const asksLess = (text: string): boolean =>
        [assertions, exact].some(
          (pattern) =>
            count(pattern, text) < count(pattern, old) &&
            (!tests.has(test) || count(pattern, is) < count(pattern, was) || !arrived.some(holdsAll)),
        );
      const takesMore = (text: string): boolean =>
        count(lenient, text) > count(lenient, old) && count(assertions, text) <= count(assertions, old);
      const now = tests.get(test) ?? arrived.find(holdsAll)?.[1];
      if (now === undefined) found.push({ path, test, how: 'deleted' });
      else if (
        count(skips, now) > count(skips, old) ||
        /[:{]\s*return;?\s*\n/.test(
          now
            .split('\n', 3)
            .join('\n')
            .replace(/.*\bif\b.*/g, ''),
        )
      )
        skipsInOld += now === old ? 0 : found.push({ path, test, how: 'skipped' });
      else if (count(forgiving, now) > count(forgiving, old) || (isRewritten && (asksLess(now) || takesMore(now))))
        found.push({ path, test, how: 'loosened' });
    }
    const outside = (text: string): string =>
      [...testsIn(text).values()].reduce((rest, own) => rest.replace(own, ''), text);
    const isSwitchedOff =
      count(skips, outside(is)) > count(skips, outside(was)) || count(/\.only\b/g, is) > count(/\.only\b/g, was);
    if (skipsInOld === 0 && isSwitchedOff) found.push({ path, how: 'switched off' });
  }
  for (const path of changed.filter((each) => before.has(each) && !found.some((one) => one.path === each))) {
    const change = { path, old: before.get(path) ?? '', text: after.get(path) ?? '' };
    if (altersTestRun(change, before, testCommand, words)) found.push({ path, how: 'run differently' });
  }
  return found;
}
