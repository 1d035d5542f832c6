import { hashValue } from '../core/hash.js';
import type { Files } from '../core/snapshot.js';
import type { Spec } from '../core/spec.js';
import { servicesAskedIn } from '../sandbox/services.js';
import { isSpecFile, readSpecFile, specPath } from '../spec/file.js';
import { emptySpec, extend, plainWord } from '../spec/spec.js';
import { holdsCases, withoutCases } from '../toolchains/cases.js';
import type { Context } from './context.js';
import { initialState, mayEditTests, type State, specOf, withSuite } from './state.js';

/** What the team has to know beyond the words of this run. */
export function beyondTheWords({ parts, replaced, assumptions, author }: Spec): string {
  const list = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${title}\n${lines.map((line) => `- ${line}`).join('\n')}`] : [];
  return [
    ...list(
      'Asked for earlier, and to be kept:',
      parts.flatMap(({ earlier, text }) => (earlier ? text : [])),
    ),
    ...list(
      'No longer wanted, so its tests may change:',
      replaced.map(({ was }) => was),
    ),
    ...list('Decided, where the customer is silent:', author === 'model' ? assumptions : []),
  ].join('\n\n');
}

/** The files that a run starts from, with any work that it is to judge; none for a new project. */
export async function projectOf({ task, effects }: Context): Promise<Files | undefined> {
  return task.repo && effects.workspace.files(task.repo.start);
}

/** Where the spec and its cases are read. Work that is judged has no say in them, unless it is the whole project. */
async function standingOf(context: Context): Promise<Files | undefined> {
  const base = context.task.repo && (await context.effects.workspace.files({}));
  return base?.size === 0 ? projectOf(context) : base;
}

/** A run starts from the spec that its project has, if any, and from its own requirement as rules read it. */
export async function firstState(context: Context): Promise<State> {
  const { task } = context;
  // A log, or the description of a change under review, asks for nothing part by part.
  if (task.repo?.examples === false) return { ...initialState(task.target, []), spec: emptySpec(task.target) };
  const project = await standingOf(context);
  const kept = (project && readSpecFile(project, task.target)) ?? emptySpec(task.target);
  const services = [...new Set([...(kept.stack.services ?? []), ...servicesAskedIn(task.requirement)])];
  const earlier = services.length > 0 ? { ...kept, stack: { ...kept.stack, services } } : kept;
  return hear({ ...initialState(earlier.stack, []), spec: earlier }, task.requirement, context);
}

/** Takes a person's word into the spec by rule. It stays `unread` until a `spec` step has had a model read it. */
export async function hear(state: State, text: string, context: Context): Promise<State> {
  const earlier = specOf(state, context.task);
  const word = plainWord(text, earlier, state.target, await projectOf(context));
  return withSpec({ ...state, unread: { text, earlier } }, extend(earlier, word), earlier, context);
}

/** Keeps the suite in step: it has the spec's examples, and no test of what was replaced. */
export async function withSpec(given: State, spec: Spec, earlier: Spec, context: Context): Promise<State> {
  const state = await withoutReplacedCases(given, spec, context);
  const { suite } = state;
  const gone = earlier.parts.filter((old) => !spec.parts.some(({ number }) => number === old.number));
  const [later] = spec.replaced.slice(earlier.replaced.length);
  const tests = suite.cases.filter(({ source }) => source !== 'example');
  const outdated = tests
    .filter(({ id }) => !suite.withdrawn.some((test) => test.id === id))
    .filter(({ agreed, parts = [] }) => agreed || gone.some(({ number }) => parts.includes(number)));
  const withdrawn = later
    ? outdated.map(({ id, title }) => ({ id, title, reason: `A later word replaced what it tests: ${later.by}` }))
    : [];
  const cases = [...spec.examples.map((example) => example.case), ...tests];
  const unlocked = mayEditTests({ ...state, spec }, context.task) && { editTests: true as const };
  const unheld = spec.replaced
    .flatMap((one) => one.tests)
    .filter((title) => !spec.parts.some((part) => part.tests.includes(title)));
  const next = {
    ...suite,
    ...unlocked,
    ...(unheld.length > 0 && { outdated: unheld }),
    cases,
    withdrawn: [...suite.withdrawn, ...withdrawn],
  };
  return { ...(hashValue(next) === hashValue(suite) ? state : withSuite(state, next)), spec };
}

/** An earlier run left its cases in the project as tests. Those that a later word or an edit of the spec has replaced are taken out. */
async function withoutReplacedCases(state: State, { replaced, examples }: Spec, context: Context): Promise<State> {
  const titles = replaced.flatMap(({ tests }) => tests);
  const project = await standingOf(context);
  if (!project || !isSpecFile(project.get(specPath))) return state;
  const [path, text] = [...project].find(([each, data]) => holdsCases(each, data)) ?? [];
  if (!path || !text) return state;
  const { rest, taken } = withoutCases(
    text,
    titles,
    examples.map((example) => example.case),
  );
  if (taken.length === 0) return state;
  const snapshot = await context.effects.workspace.write(state.working.snapshot, [[path, rest]]);
  const reason = 'The spec no longer asks for it.';
  const retired = taken.map(({ name, title }) => ({ id: `replaced:${name}`, title, file: path, test: name, reason }));
  const withdrawn = [...state.suite.withdrawn.filter(({ file }) => file !== path), ...retired];
  return withSuite(
    { ...state, working: { ...state.working, snapshot } },
    { ...state.suite, withdrawn, editTests: true },
  );
}
