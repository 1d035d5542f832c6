import type { CheckResult, Evidence, Question } from '../core/evidence.js';
import { onlyJudges } from '../core/repository.js';
import type { Spec } from '../core/spec.js';
import { count } from '../proof/verdict.js';
import type { Context } from './context.js';
import type { State } from './state.js';

/** Past this, most programs of a weak model that meet the examples leave out a rule, and its other tries leave out the same. */
const partsPerExample = 3;

/** Why examples alone do not prove a weak model's program, if they are too few for what this run was asked. */
export function tooFewExamples(spec: Spec, confirming: CheckResult[], { task, effects }: Context): string | undefined {
  // The project's older tests say nothing of a new rule.
  const testsRequest = ({ source, kind, caught }: CheckResult): boolean =>
    source === 'tester' || kind === 'command' || (kind === 'suite' && caught?.fault === 'without the change');
  if (confirming.length === 0 || confirming.some(testsRequest) || onlyJudges(task.repo)) return undefined;
  const runs = spec.examples
    .filter(({ earlier }) => !earlier)
    .map((example) => Math.max(1, example.case.steps.filter(({ stdout }) => stdout !== undefined).length))
    .reduce((sum, each) => sum + each, 0);
  const parts = spec.parts.filter(({ earlier }) => !earlier).length;
  const wanted = Math.ceil(parts / partsPerExample) - runs;
  return runs > 0 && wanted > 0 && effects.profile('programmer').strength === 'weak'
    ? `the model is weak, and ${count(runs, 'example')} cannot show all ${parts} parts of the requirement: give ${wanted} more, of rules that none shows yet`
    : undefined;
}

/** Why a sample that was compared with others is not proven yet. */
export function doubtOfSample({ isAlone }: State, { challenge }: Evidence, questions: Question[]): string | undefined {
  if (isAlone)
    return 'the model is weak, and too few of its own programs agree with this one beyond the examples: try --effort high';
  // Code that no example needs is where a weak model's program is most often wrong.
  const unnoticed = challenge?.survivors.find(({ letsThrough }) => !letsThrough);
  return isAlone === false && questions.length === 0 && unnoticed
    ? `no check fails at ${unnoticed.path}:${unnoticed.line} ${unnoticed.fault.replace(/^`/, 'with `')}: give an example that needs that code`
    : undefined;
}
