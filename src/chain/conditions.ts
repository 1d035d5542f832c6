import { z } from 'zod';
import type { Effects } from '../core/effects.js';
import { oneOf } from '../core/schema.js';
import { sameFile } from '../core/snapshot.js';
import type { Task } from '../core/task.js';
import { partsOf } from '../proof/parts.js';
import { meetsExpectations } from '../proof/verdict.js';
import { servicesNamedIn } from '../sandbox/services.js';
import { asksForLibrary } from '../spec/entry.js';
import { disputedTests, faultsOf, placeholdersOf } from './faults.js';
import { asksForTestChanges, type State, specOf } from './state.js';
import { inputsOf } from './steps/inputs.js';

interface Situation {
  task: Task;
  effects: Effects;
  attended: boolean;
}

/** Up to this many characters, a command-line requirement is its own design. */
const smallRequirement = 1200;

const mostFilesWorthResampling = 5;

/** A small task that passes this many of the Tester's tests has nothing to gain from a review. */
const enoughTests = 3;

function isSmall({ target }: State, { task }: Situation): boolean {
  return target.kind === 'command' && task.requirement.length <= smallRequirement;
}

/** It can be tested from outside, before there is code. A library has no command line to drive. */
function isBlackBox(state: State, { task }: Situation): boolean {
  if (state.target.kind !== 'command') return state.target.kind === 'server';
  return !asksForLibrary(task.requirement) || hasExamples(state) || inputsOf(task, state).stdin;
}

/** Rules have read all that there is to read: a short first word, whose examples run the program. */
function isPlain(state: State, situation: Situation): boolean {
  const { unchecked, parts } = specOf(state, situation.task);
  const isFirstWord = state.feedback.length === 0 && !parts.some(({ earlier }) => earlier);
  // Only a model can tell a program that needs a database from one that speaks of it.
  if (servicesNamedIn(situation.task.requirement).length > 0) return false;
  return isSmall(state, situation) && hasExamples(state) && unchecked.length === 0 && isFirstWord;
}

function hasExamples({ suite }: State): boolean {
  return suite.cases.some(({ source }) => source === 'example');
}

function passesChecks(state: State, { task }: Situation): boolean {
  return state.working.evidence !== null && faultsOf(state, task).length === 0;
}

function isProven({ working: { evidence } }: State): boolean {
  return evidence !== null && meetsExpectations(evidence);
}

function passedTests({ working: { evidence } }: State): number {
  return evidence?.results.filter(({ source, status }) => source === 'tester' && status === 'pass').length ?? 0;
}

/** Otherwise it takes a review to tie the other checks to the parts that are left. A judgement has no test. */
function testsEachPart(state: State, { task }: Situation): boolean {
  const { author, parts } = specOf(state, task);
  const tested = state.working.evidence?.results.flatMap(partsOf) ?? [];
  return (
    author === 'rule' ||
    parts.every(({ number, kind, earlier }) => earlier || (kind === 'behaviour' && tested.includes(number)))
  );
}

/** `role` is the assistant of the step that asks. */
type Test = (state: State, context: Situation, role: string) => boolean;

const conditions = {
  // A review or a person approved the code as it is now.
  approved: ({ working: { review } }) => review?.approved === true && !review.stale,
  // The challenge left behaviours unconfirmed.
  'has-gaps': ({ gaps }) => Boolean(gaps),
  // The answer to a question has become a test.
  answered: ({ suite }) => suite.cases.some(({ answers }) => answers),
  // The run is --interactive.
  attended: (_state, { attended }) => attended,
  // It was checked, and has no placeholder.
  complete: (state) => state.working.evidence !== null && placeholdersOf(state).length === 0,
  // It was checked, and nothing is left to fix.
  'checks-pass': passesChecks,
  // The checks pass, and no inputs wait for two samples to agree.
  agreed: (state, context) => passesChecks(state, context) && !state.poll,
  // The requirement has an example that can be run.
  'has-examples': hasExamples,
  // The program is a command.
  command: ({ target }) => target.kind === 'command',
  checked: ({ working }) => working.evidence !== null,
  // Every check passes, and one compared behaviour. The challenge comes later.
  proven: isProven,
  // A proven small task passes enough of the Tester's tests, and they name every behaviour.
  settled: (state, context) =>
    isSmall(state, context) && isProven(state) && passedTests(state) >= enoughTests && testsEachPart(state, context),
  // Only model-written tests fail, and the Tester has not looked at them again.
  'tests-disagree': (state, { task }) => disputedTests(state, task).length > 0,
  // Two rounds running left the code as it was.
  unchanged: (state) => state.unchanged >= 2,
  'has-findings': ({ working: { review } }) => review !== null && !review.stale && review.findings.length > 0,
  'has-program': (state) => Object.keys(state.working.snapshot).length > 0,
  // The program is a window or a page.
  'has-interface': ({ target }) => target.kind === 'window' || target.kind === 'page',
  'has-images': ({ working }) => Object.keys(working.snapshot).some((path) => path.endsWith('.png')),
  'large-project': (state) => Object.keys(state.working.snapshot).length > mostFilesWorthResampling,
  // It is a command or a server that transcripts can test.
  'black-box': isBlackBox,
  // A model-written test fails.
  reproduced: ({ working: { evidence } }) =>
    evidence?.results.some(({ source, status }) => source === 'tester' && status === 'fail') === true,
  // A model-written test could not be run.
  untestable: ({ working: { evidence } }) =>
    evidence?.results.some(({ source, status }) => source === 'tester' && status === 'not-run') === true,
  // The Tester has written no test file.
  untested: ({ suite }) => Object.keys(suite.files).length === 0,
  // A `critique` has findings.
  suspected: ({ critique }) => (critique?.findings.length ?? 0) > 0,
  // The project's tests are unlocked.
  'editing-tests': (state, { task }) => asksForTestChanges(state, task),
  // The requirement is short, and asks for a command.
  'small-task': isSmall,
  // It is a small first request whose examples rules have all read.
  'plain-task': isPlain,
  // Without a model's reading of the requirement, the Art Designer has to be asked.
  'wants-images': ({ spec }) => spec?.author !== 'model' || spec.wantsImages,
  // No behaviour is to change.
  refactoring: ({ spec }) => spec?.refactoring === true,
  // The assistant's model can call tools.
  'has-tools': (_state, { effects }, role) => effects.profile(role).tools,
  // What no shell transcript can drive is tested once it runs, by a Tester who can try it.
  'hands-on': (state, context, role) =>
    context.effects.profile(role).tools && (state.target.kind !== 'command' || !isBlackBox(state, context)),
  // A role or a person has written README.md.
  'has-manual': ({ working: { history } }) =>
    history.some(
      ({ snapshot, author }, at) =>
        author !== 'Surefoot' && !sameFile(history[at - 1]?.snapshot ?? {}, snapshot, 'README.md'),
    ),
  'weak-model': (_state, { effects }, role) => effects.profile(role).strength === 'weak',
} satisfies Record<string, Test>;

export type Condition = keyof typeof conditions;
export const conditionNames = Object.keys(conditions) as Condition[];

/** One name, or a list of them. */
export const conditionList = z.preprocess(
  (value) => (typeof value === 'string' ? [value] : value),
  z.array(oneOf('condition', conditionNames)).default([]),
);

export function holds(condition: Condition, state: State, context: Situation, role = 'programmer'): boolean {
  return conditions[condition](state, context, role);
}
