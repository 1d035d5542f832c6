import { dialogueVariables } from '../agent/inception.js';
import { templateProblems } from '../agent/template.js';
import { unknownName } from '../core/schema.js';
import { allSteps, type Step } from './context.js';
import { memoryVariables } from './memory.js';
import { allTools, chainExtensions, kindOf } from './registry.js';
import type { Chain } from './schema.js';

const builtIn = [...memoryVariables, ...dialogueVariables];

/** What the schema cannot see: names that must be unique, and roles, notes and variables that must exist. */
export function chainProblems(chain: Chain): string[] {
  const steps = allSteps(chain.phases.flatMap((phase) => phase.steps));
  const notes = steps.filter((step) => kindOf(step).leavesNote).map((step) => step.name);
  // The shipped prompts show a plan and images if there are any, and must serve chains that make none.
  const variables = [...builtIn, ...notes, 'plan', 'images'];
  const templates = [
    ['constraints', chain.constraints],
    ...Object.entries(chain.phrases).map(([name, text]) => [`phrases.${name}`, text]),
    ...Object.entries(chain.roles).map(([name, role]) => [`roles.${name}`, role.prompt]),
    ...steps.flatMap((step) => (step.prompt ? [[`step "${step.name}"`, step.prompt]] : [])),
  ];
  const groups = [chain.phases, ...[...chain.phases, ...steps].flatMap((one) => (one.steps ? [one.steps] : []))];
  const writesCode = steps.some((step) => step.produces === 'code');
  return [
    ...groups.flatMap(repeatedNames),
    ...notes
      .filter((note) => builtIn.includes(note))
      .map((note) => `step "${note}": A variable has that name. Choose another.`),
    ...steps.flatMap((step) => stepProblems(step, chain, notes).map((problem) => `step "${step.name}": ${problem}`)),
    ...templates.flatMap(([place, text = '']) =>
      templateProblems(text, variables).map((problem) => `${place}: ${problem}`),
    ),
    ...(writesCode ||
    steps.some(
      ({ kind, name }) => kind === 'critique' || kind === 'challenge' || (kind === 'discuss' && name === 'answer'),
    )
      ? []
      : ['No step writes code. Add a step of the kind "write".']),
  ];
}

function repeatedNames(siblings: { name: string }[]): string[] {
  const names = siblings.map(({ name }) => name);
  return names
    .filter((name, index) => names.indexOf(name) < index)
    .map((name) => `"${name}" names two neighbours. Rename one.`);
}

function stepProblems(step: Step, chain: Chain, notes: string[]): string[] {
  const roles = Object.keys(chain.roles);
  const cast = step.assistant ? [step.assistant, step.instructor ?? step.assistant] : [];
  const problems = [...new Set(cast)]
    .filter((role) => !roles.includes(role))
    .map((role) => unknownName('role', role, roles));
  const tools = allTools().map(({ name }) => name);
  problems.push(
    ...(step.tools ?? []).flatMap((tool) => (tools.includes(tool) ? [] : unknownName('tool', tool, tools))),
  );
  if ('clarify' in step && step.clarify && !step.instructor) problems.push('"clarify" needs an instructor to answer.');
  const own = kindOf(step).problems?.(step, notes) ?? [];
  return [...problems, ...own, ...chainExtensions.flatMap((extension) => extension.problems?.(step) ?? [])];
}
