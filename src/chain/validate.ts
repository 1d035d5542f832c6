import { dialogueVariables } from '../agent/inception.js';
import { variablesOf } from '../agent/template.js';
import { messageOf } from '../core/error.js';
import { unknownName } from '../core/schema.js';
import { allSteps, type Chain } from './schema.js';
import { questionVariables } from './steps/consult.js';
import { memoryVariables } from './steps/memory.js';
import type { Step } from './steps/step.js';

const builtIn = [...memoryVariables, ...dialogueVariables];

/** What the schema cannot see: names that must be unique, and roles, notes and variables that must exist. */
export function chainProblems(chain: Chain): string[] {
  const steps = allSteps(chain.phases.flatMap((phase) => phase.steps));
  const notes = steps.filter((step) => step.kind === 'discuss' || step.kind === 'draw').map((step) => step.name);
  // The shipped prompts show a plan and images if there are any, and must serve chains that make none.
  const variables = [...builtIn, ...notes, 'plan', 'images'];
  const templates = [
    ['constraints', chain.constraints],
    ...Object.entries(chain.phrases).map(([name, text]) => [`phrases.${name}`, text]),
    ...Object.entries(chain.roles).map(([name, role]) => [`roles.${name}`, role.prompt]),
    ...steps.flatMap((step) => ('prompt' in step ? [[`step "${step.name}"`, step.prompt]] : [])),
  ];
  const groups = [chain.phases, ...[...chain.phases, ...steps].flatMap((one) => ('steps' in one ? [one.steps] : []))];
  const writesCode = steps.some((step) => step.kind === 'write' && step.produces === 'code');
  return [
    ...groups.flatMap(repeatedNames),
    ...notes
      .filter((note) => builtIn.includes(note))
      .map((note) => `step "${note}": A variable has that name. Choose another.`),
    ...steps.flatMap((step) => stepProblems(step, chain, notes).map((problem) => `step "${step.name}": ${problem}`)),
    ...templates.flatMap(([place, text = '']) =>
      templateProblems(text, variables).map((problem) => `${place}: ${problem}`),
    ),
    ...(writesCode || steps.some((step) => step.kind === 'critique')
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
  const cast = 'assistant' in step ? [step.assistant, step.instructor ?? step.assistant] : [];
  const problems = [...new Set(cast)]
    .filter((role) => !roles.includes(role))
    .map((role) => unknownName('role', role, roles));
  if ('clarify' in step && step.clarify && !step.instructor) problems.push('"clarify" needs an instructor to answer.');
  if (step.kind === 'write' && step.plan && !notes.includes(step.plan))
    problems.push(unknownName('note', step.plan, notes));
  const gateable = step.kind === 'discuss' || (step.kind === 'write' && step.produces === 'code');
  if ('gate' in step && step.gate && !gateable) problems.push('Only a discussion or code can be gated.');
  if (step.kind === 'consult') problems.push(...templateProblems(step.question, [...questionVariables, ...notes]));
  if (step.kind === 'sample' && !allSteps(step.steps).some((inner) => inner.kind === 'check')) {
    problems.push('Samples are compared by their checks. Add a step of the kind "check".');
  }
  return problems;
}

function templateProblems(template: string, variables: string[]): string[] {
  try {
    const unknown = [...variablesOf(template)].filter((name) => !variables.includes(name));
    return unknown.map((name) => unknownName('variable', name, variables));
  } catch (error) {
    return [`The prompt does not parse: ${messageOf(error)}.`];
  }
}
