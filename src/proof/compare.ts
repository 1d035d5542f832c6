import { type CheckResult, checkSources, type Evidence } from '../core/evidence.js';

/** Without these, nothing else can be run. */
const foundations = ['static:program', 'static:syntax'];

/** A test that the Programmer wrote beside the code, and so could also change or delete. */
export function isOwnTest({ id }: CheckResult): boolean {
  return id.startsWith('own:');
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
  const gates = [...foundations, 'static:framework'];
  const broken = gates.findIndex((id) => results.some((result) => result.id === id && result.status === 'fail'));
  return [
    broken < 0 ? gates.length : broken,
    ...checkSources.map((source) => passed.filter((result) => result.source === source).length),
  ];
}

/** Causes before their symptoms: what stops the program from running at all, then by authority. */
export function failures({ results }: Evidence): CheckResult[] {
  const causes = [...foundations, 'static:packages', 'static:errors'];
  const rank = (result: CheckResult): number =>
    causes.includes(result.id)
      ? causes.indexOf(result.id)
      : causes.length + checkSources.indexOf(result.source) + Number(isOwnTest(result));
  return results.filter(({ status }) => status === 'fail').sort((a, b) => rank(a) - rank(b));
}

export function checksPass({ results }: Evidence): boolean {
  return results.every(({ status }) => status !== 'fail');
}
