import type { Task } from '../../core/task.js';
import { callsOf, programArguments } from '../../spec/shell.js';
import { traitsOf } from '../../spec/traits.js';
import type { Inputs } from '../../toolchains/language.js';
import type { State } from '../state.js';

/** How the program gets its input, by the requirement's words and by its examples. */
export function inputsOf({ requirement }: Task, { target, suite }: State): Inputs {
  const { takesArguments, readsStdin } = traitsOf(requirement, target.entry);
  const steps = suite.cases.filter(({ source }) => source === 'example').flatMap((example) => example.steps);
  return {
    arguments:
      takesArguments ||
      steps.some(({ command }) => callsOf(command).some((call) => programArguments(call, target)?.length)),
    stdin:
      readsStdin ||
      steps.some(({ command, stdin }) => stdin !== undefined || /\| *(?:python|node|npx)| < /.test(command)),
  };
}
