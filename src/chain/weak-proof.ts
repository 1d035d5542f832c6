import type { CheckResult, Evidence, Question } from '../core/evidence.js';
import type { Spec } from '../core/spec.js';
import { count } from '../proof/verdict.js';
import type { State } from './state.js';

/** Past this, most programs of a weak model that meet the examples leave out a rule, and its other tries leave out the same. */
const partsPerExample = 3;

/** Why checks that would prove a capable model's program do not prove a weak one's, each as a clause. */
export function doubtsOfWeak(
  { isAlone, suite }: State,
  spec: Spec,
  { challenge }: Evidence,
  confirming: CheckResult[],
  questions: Question[],
): string[] {
  if (confirming.length === 0) return [];
  const parts = spec.parts.filter(({ earlier }) => !earlier).length;
  const runs = suite.cases
    .filter(({ source }) => source === 'example')
    .reduce((sum, { steps }) => sum + Math.max(1, steps.filter(({ stdout }) => stdout !== undefined).length), 0);
  const wanted = Math.ceil(parts / partsPerExample) - runs;
  // Code that no example needs is where a weak model's program is most often wrong.
  const unnoticed = challenge?.survivors.find(({ letsThrough }) => !letsThrough);
  const doubts = [
    wanted > 0 &&
      confirming.every(({ source }) => source === 'example') &&
      `the model is weak, and ${count(runs, 'example')} cannot show all ${parts} parts of the requirement: give ${wanted} more, of rules that none shows yet`,
    isAlone &&
      'the model is weak, and too few of its own programs agree with this one beyond the examples: try --effort high',
    isAlone === false &&
      questions.length === 0 &&
      unnoticed &&
      `no check fails at ${unnoticed.path}:${unnoticed.line} ${unnoticed.fault.replace(/^`/, 'with `')}: give an example that needs that code`,
  ];
  return doubts.filter((doubt): doubt is string => Boolean(doubt));
}
