import { type CheckKind, type CheckResult, checkSources, type Evidence } from '../core/evidence.js';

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
