import type { z } from 'zod';
import { converse, spoken } from '../../agent/converse.js';
import { fenced } from '../../agent/template.js';
import type { Case, Challenge, Question } from '../../core/evidence.js';
import { onlyJudges } from '../../core/repository.js';
import { oneOf, strict } from '../../core/schema.js';
import { checksPass } from '../../proof/compare.js';
import { partsOf } from '../../proof/parts.js';
import { lackedTime } from '../../proof/verdict.js';
import { renderCase, withOutput } from '../../spec/cases.js';
import { numbered } from '../../spec/examples.js';
import { type Context, done, type StepResult, within } from '../context.js';
import { dialogueFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import { type Candidate, type State, specOf, withSuite } from '../state.js';
import { challenged, openQuestions, verdictOn } from '../verdict.js';
import { examine } from './check.js';
import { subtask } from './subtask.js';

const challengeSchema = strict({ ...dialogueFields, kind: oneOf('kind', ['challenge']) }).describe(
  'challenges the checks, and settles the questions',
);
type ChallengeStep = z.infer<typeof challengeSchema>;

/** `output` is the right one of the two. Without it, the requirement leaves the matter open. */
interface Answer {
  question: Question;
  output?: string;
  by: 'tester' | 'user';
  parts?: number[];
}

const mostForUser = 3;
const mostBranches = 5;
const linesShown = 4;

/** Has the challenge's questions settled, by a capable Tester and then by the user. Each answer is kept as a test. */
async function challenge(step: ChallengeStep, given: State, context: Context): Promise<StepResult> {
  const { effects, key } = context;
  const candidate = given.best ?? given.working;
  const start = { ...given, gaps: await gapsOf(candidate, given, context) };
  const skipped = { state: start, status: 'skipped', detail: 'no question is open' } as const;
  // Questions come from varying the inputs of cases.
  if (start.suite.cases.length === 0) return skipped;
  const evidence = await challenged(candidate, start, context);
  const questions = openQuestions(evidence, start);
  if (questions.length === 0) return skipped;

  const answers =
    effects.profile(step.assistant).strength === 'weak' ? [] : await askTester(step, questions, start, context);
  const isLeft = (question: Question): boolean => !answers.some((one) => one.question === question);
  for (const [index, question] of questions.filter(isLeft).slice(0, mostForUser).entries()) {
    const [first, second] = question.answers;
    const text = `Which is right?\n\n${question.input}\n\n1:\n${first}\n\n2:\n${second}`;
    const said = await effects.question(`${key}/question.${index}`, text, ['1', '2']);
    const output = { 1: first, 2: second }[said?.trim() ?? ''];
    if (output !== undefined) answers.push({ question, output, by: 'user' });
  }
  const detail = `settled ${answers.length} of ${questions.length} questions`;
  if (answers.length === 0) return done(start, detail);

  const alike = ({ question }: Answer): string[] =>
    evidence.challenge?.questions.filter(({ input }) => input === question.input).map(({ id }) => id) ?? [];
  const unsettleable = [
    ...(start.unsettleable ?? []),
    ...answers.filter(({ output }) => output === undefined).flatMap(alike),
  ];
  const state = answers.reduce<State>((kept, answer) => withAnswer(kept, answer, context), {
    ...start,
    working: candidate,
    unsettleable,
  });
  return done(await withRightRival(state, answers, context), detail);
}

/** The behaviours that no test confirms, unless it is only time that was lacking. */
async function gapsOf(candidate: Candidate, state: State, context: Context): Promise<string | undefined> {
  const { author, parts: asked } = specOf(state, context.task);
  if (context.effects.profile('tester').strength === 'weak') return undefined;
  const { parts, checks, challenge } = await verdictOn(candidate, state, context);
  if (lackedTime(challenge)) return undefined;
  if (author !== 'model' || asked.length === 0) return uncheckedCode(challenge?.unchecked ?? [], candidate, context);
  const isBehaviour = (number?: number): boolean =>
    asked.some((part) => part.number === number && part.kind === 'behaviour');
  const gaps = parts
    .filter(({ number, status }) => isBehaviour(number) && status !== 'confirmed')
    .map(({ number = 0, text }) => {
      const idle = checks.filter((check) => partsOf(check).includes(number)).map(({ title }) => title);
      return `${number}. ${text}${idle.length > 0 ? ` (these do not confirm it: ${idle.join('; ')})` : ''}`;
    });
  return gaps.join('\n') || undefined;
}

/** Where nothing ties checks to parts, the gaps are the branches in which no fault was caught. */
async function uncheckedCode(
  places: Challenge['unchecked'],
  { snapshot }: Candidate,
  { effects }: Context,
): Promise<string | undefined> {
  const files = await effects.workspace.read(snapshot);
  const gaps = places.slice(0, mostBranches).map(({ path, line }) => {
    const code = (files.get(path) ?? '').split('\n').slice(Math.max(0, line - linesShown), line);
    return `An input that leads to the last of these lines of ${path}. Take the result from the requirement, not from them:\n${fenced(code.join('\n'))}`;
  });
  return gaps.join('\n') || undefined;
}

/** The two outputs come in the order of their text, so that nothing tells which is the program's. */
async function askTester(
  step: ChallengeStep,
  questions: Question[],
  state: State,
  context: Context,
): Promise<Answer[]> {
  const dialogue = await subtask(step, 'judge', state, context);
  const shown = questions.map(({ input, answers, trial }, index) => {
    const [a = '', b = ''] = answers.toSorted();
    return trial && `Question ${index + 1}:\n${fenced(input)}\nA:\n${fenced(a)}\nB:\n${fenced(b)}`;
  });
  const reports = { ...dialogue.memory.reports, questions: shown.join('\n\n') };
  const outcome = await converse<Answer[]>(
    { ...dialogue, memory: { ...dialogue.memory, reports } },
    {
      async read(reply) {
        const lines = [
          ...spoken(reply).matchAll(/^\W*(?:question )?(\d+)\W+(A|B|OPEN|NEITHER)\W*?(?:\[([\d, ]*)\])?\W*$/gim),
        ];
        const solution = questions.flatMap((question, index): Answer[] => {
          const [, , word = 'NEITHER', parts] = lines.findLast(([, number]) => Number(number) === index + 1) ?? [];
          const output = question.answers.toSorted()['AB'.indexOf(word.toUpperCase())];
          return /neither/i.test(word)
            ? []
            : [{ question, output, by: 'tester', parts: parts?.match(/\d+/g)?.map(Number) }];
        });
        return lines.length > 0 ? { solution } : { problem: 'The reply answers no question.' };
      },
    },
  );
  return outcome.status === 'done' ? outcome.solution : [];
}

function withAnswer(state: State, { question, output, by, parts }: Answer, { task }: Context): State {
  const spec = specOf(state, task);
  const { trial, answers, input } = question;
  if (output === undefined || !trial) {
    const assumption = `\`${input.replace(/^\$ /, '').replaceAll('\n', ' ⏎ ')}\` prints \`${answers[0].replaceAll('\n', ' ⏎ ')}\`.`;
    return { ...state, spec: { ...spec, assumptions: [...spec.assumptions, assumption] } };
  }
  const test: Case = { ...withOutput(trial, output), answers: true, ...(parts && { parts }) };
  const adding = (one: Case): State => withSuite(state, { ...state.suite, cases: [...state.suite.cases, one] });
  if (by === 'tester') return adding(test);
  const shown = renderCase(test);
  const last = Math.max(0, ...spec.examples.map(({ case: { title } }) => Number(/\d+/.exec(title)?.[0] ?? 0)));
  const example = numbered({ quote: shown, shown, case: { ...test, source: 'example' } }, last + 1);
  return { ...adding(example.case), spec: { ...spec, examples: [...spec.examples, example] } };
}

/** Where the answer was a rival's, and that rival passes every check, it takes the program's place. */
async function withRightRival(state: State, answers: Answer[], context: Context): Promise<State> {
  const { target, suite } = state;
  const working = await examine(state.working, target, suite, within(context, 'answered'));
  for (const [index, { question, output }] of answers.entries()) {
    if (!question.rival || onlyJudges(context.task.repo) || output !== question.answers[1]) continue;
    const { rival: snapshot, fault } = question;
    const history = [
      ...working.history,
      { snapshot, message: 'Take the version that gives the right answer', author: 'Surefoot' },
    ];
    const where = within(context, `rival.${index}`);
    const best = await examine({ ...working, snapshot, history }, target, suite, where);
    if (!checksPass(best.evidence)) continue;
    const paths = Object.keys(snapshot).filter((path) => snapshot[path]?.hash !== working.snapshot[path]?.hash);
    await context.effects.emit({
      type: 'revision',
      key: where.key,
      parent: working.snapshot,
      snapshot,
      paths,
      origins: [],
    });
    await context.effects.emit({
      type: 'notice',
      key: where.key,
      message: `The answer showed the program to be wrong. It was mended with ${fault}.`,
    });
    return { ...state, working: best, best };
  }
  return { ...state, working, best: working };
}

export const challengeKind: StepKind<ChallengeStep> = { schema: challengeSchema, run: challenge };
