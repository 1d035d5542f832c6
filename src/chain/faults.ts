import type { CheckResult } from '../core/evidence.js';
import type { Task } from '../core/task.js';
import { failures } from '../proof/compare.js';
import { languageFor } from '../toolchains/index.js';
import type { State } from './state.js';

/**
 * What the Programmer has to mend in the working candidate, the weightiest first. A package that was refused
 * leaves the verdict open, but unless the user asked for it, the code can be written without it.
 */
export function faultsOf(state: State, task: Task): CheckResult[] {
  const { evidence, packages } = state.working;
  const requested = languageFor(state.target.language).requested(task.requirement);
  const avoidable = packages
    .filter(({ name, status }) => (status === 'declined' || status === 'failed') && !requested.includes(name))
    .map(
      ({ name }): CheckResult => ({
        id: `package:${name}`,
        kind: 'packages',
        source: 'static',
        title: `The package ${name} is available`,
        status: 'fail',
        compares: false,
        detail: `${name} cannot be installed here. Write the program without it.`,
      }),
    );
  return [...avoidable, ...(evidence ? failures(evidence) : [])];
}

/** The model-written tests that fail although nothing else does, and that the Tester has not looked at again. */
export function disputedTests(state: State, task: Task): CheckResult[] {
  const faults = faultsOf(state, task);
  if (faults.some((fault) => fault.source !== 'tester')) return [];
  return faults.filter((fault) => !state.upheld.includes(fault.id));
}

export function placeholdersOf(state: State): CheckResult[] {
  const results = state.working.evidence?.results ?? [];
  return results.filter((result) => result.kind === 'placeholders' && result.status === 'fail');
}
