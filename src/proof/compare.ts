import { type CheckKind, type CheckResult, checkSources, type Evidence } from '../core/evidence.js';
import { isTestFile } from './challenge/mutants.js';

/** Without these, nothing else can be run. */
const foundations: CheckKind[] = ['program', 'syntax'];

/** A test that the Programmer wrote beside the code, and so could also change or delete. */
export function isOwnTest({ kind }: CheckResult): boolean {
  return kind === 'own-test';
}

/** Positive if `a` is better. Only passes count, so that nothing is won by having fewer checks run. */
export function compareEvidence(a: Evidence, b: Evidence): number {
  const theirs = score(b);
  return (
    score(a)
      .map((value, index) => value - (theirs[index] ?? 0))
      .find((difference) => difference !== 0) ?? 0
  );
}

function score({ results }: Evidence): number[] {
  const passed = results.filter((result) => result.status === 'pass' && !isOwnTest(result));
  // Code that drops the requested framework may pass more checks, but is not what was asked for.
  const gates = [...foundations, 'framework'];
  const broken = gates.findIndex((kind) => results.some((result) => result.kind === kind && result.status === 'fail'));
  return [
    broken < 0 ? gates.length : broken,
    ...checkSources.map((source) => passed.filter((result) => result.source === source).length),
  ];
}

/** Causes before their symptoms: what stops the program from running at all, then by authority. */
export function failures({ results }: Evidence): CheckResult[] {
  const causes = [...foundations, 'packages', 'errors'];
  const rank = (result: CheckResult): number =>
    causes.includes(result.kind)
      ? causes.indexOf(result.kind)
      : causes.length + checkSources.indexOf(result.source) + Number(isOwnTest(result));
  return results.filter(({ status }) => status === 'fail').sort((a, b) => rank(a) - rank(b));
}

export function checksPass({ results }: Evidence): boolean {
  return results.every(({ status }) => status !== 'fail');
}

const neverRan =
  /\b(?:Import|ModuleNotFound|Syntax)Error\b|could not be loaded|failed to run|Cannot find (?:module|package)|\[(?:build|setup) failed\]|could not compile|config\.webServer|COMPILATION ERROR|time limit|before this test finished/;
const lacksName =
  /\b(?:Name|Reference|UnboundLocal)Error\b|(?<!'NoneType' object )has no attribute|unexpected keyword|is not a (?:function|constructor)/;
const crashed =
  /\b(?!Assertion|Timeout)[A-Z]\w+(?:Error|Exception)\b|runtime error|[cC]onnection refused|CONNECTION_REFUSED|ECONNREFUSED/;
const asserted = /Assertion|\bassert |DID NOT RAISE|not raised|expect\(/;

/**
 * Whether a test failed for the reason that it states. Any test fails where the code does not load, or where a mutant
 * crashes, even one that expects nothing. A crash of the code as it was may be the very fault that was mended.
 */
export function failsAsStated(
  { errorType = '', detail, output }: Pick<CheckResult, 'errorType' | 'detail' | 'output'>,
  isOldCode: boolean,
): boolean {
  if (neverRan.test(detail)) return false;
  // A test that calls what is not there yet has compared nothing. The old code's own slip is another matter.
  if (lacksName.test(detail)) return isOldCode && isRaisedInProgram(detail);
  if (isOldCode) return true;
  return output === undefined ? asserted.test(detail) || !crashed.test(detail) : errorType.startsWith('wrong-');
}

/** By the innermost frame, which Node gives first and Python last. */
function isRaisedInProgram(detail: string): boolean {
  const inNode = /^\s*at (?:.*\()?([^\s()]+):\d+:\d+\)?$/m.exec(detail)?.[1];
  const inPython = [...detail.matchAll(/^\s*File "(.+)", line \d+|^(\S+\.py):\d+: /gm)].at(-1);
  const path = inNode ?? inPython?.[1] ?? inPython?.[2];
  return path !== undefined && !/^[/<]|^\.[\w.]|^node:|node_modules\//.test(path) && !isTestFile(path);
}

/** Several tests fail with one message and by no assertion, as they do where the program does not start. */
export function failAlike(failed: Pick<CheckResult, 'detail'>[]): boolean {
  const messages = failed.map(({ detail }) =>
    (/^.*(?:Error|Exception).*/m.exec(detail) ?? /.+/.exec(detail))?.[0].replace(/:\d+/g, ''),
  );
  return failed.length > 1 && new Set(messages).size === 1 && !failed.some(({ detail }) => asserted.test(detail));
}
