import type { z } from 'zod';
import { roughTokens } from '../../agent/context/view.js';
import { converse, spoken } from '../../agent/converse.js';
import { onlyJudges } from '../../core/repository.js';
import { oneOf, strict } from '../../core/schema.js';
import type { Spec } from '../../core/spec.js';
import { extend, type Word, withAssumedParts } from '../../spec/spec.js';
import { readWrittenSpec, type Source } from '../../spec/written.js';
import { languages } from '../../toolchains/index.js';
import { type Context, done, type StepResult, within } from '../context.js';
import { dialogueFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import { hear, projectOf, withSpec } from '../spec.js';
import { type State, specOf } from '../state.js';
import { subtask } from './subtask.js';

const specSchema = strict({ ...dialogueFields, kind: oneOf('kind', ['spec']) }).describe(
  'writes the spec; without this step, rules do',
);
type SpecStep = z.infer<typeof specSchema>;

const mostProblems = 12;

/** A model reads the latest word, which so far only rules have read. If it has questions, a person who attends answers them. */
async function spec(step: SpecStep, state: State, context: Context): Promise<StepResult> {
  const read = await readWord(step, state, context);
  const { questions, assumptions } = specOf(read.state, context.task);
  if (questions.length === 0) return read;

  const list = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');
  const question = `Before any work is done:\n${list(questions)}\n\nWithout an answer, these hold:\n${list(assumptions)}`;
  const key = `${context.key}/questions`;
  // Somebody at a terminal is asked too, though they have not asked to approve each stage.
  const feedback = context.attended
    ? (await context.effects.consult(key, question, state.working.snapshot)).feedback
    : await context.effects.question(key, question);
  if (feedback === null) return read;
  const settled = (answered: State): State => ({
    ...answered,
    spec: { ...specOf(answered, context.task), questions: [] },
  });
  if (!feedback) return { ...read, state: settled(read.state) };
  const heard = await hear({ ...read.state, feedback: [...state.feedback, feedback] }, feedback, context);
  const again = await readWord(step, heard, within(context, 'answers'), questions);
  return { ...again, state: settled(again.state) };
}

async function readWord(step: SpecStep, state: State, context: Context, asked: string[] = []): Promise<StepResult> {
  const { unread, ...rest } = state;
  if (!unread) return { state, status: 'skipped', detail: 'nothing new was said' };
  const { task } = context;
  const isFresh = !task.repo && Object.keys(state.working.snapshot).length === 0;
  const isOpen = !task.languageStated || asked.length > 0;
  const source: Source = {
    ...unread,
    target: state.target,
    open: isFresh && (state.feedback.length === 0 || asked.length > 0) ? (isOpen ? 'language' : 'kind') : 'nothing',
    project: await projectOf(context),
  };
  const dialogue = await subtask(step, 'judge', state, context);
  const fixed = {
    ...dialogue.memory.fixed,
    said: unread.text,
    asked: asked.join('\n'),
    standing: describe(unread.earlier),
    chooseStack: source.open !== 'nothing',
    languages:
      source.open === 'language'
        ? languages
            .filter(({ checked }) => checked)
            .map(({ name }) => name)
            .join(', ')
        : '',
    existing: task.repo !== undefined,
  };
  let latest: Word | undefined;
  let tries = 0;
  const outcome = await converse<Word>(
    { ...dialogue, memory: { ...dialogue.memory, fixed }, replyTokens: 600 + roughTokens(unread.text) },
    {
      async read(reply) {
        const { word, problems } = readWrittenSpec(spoken(reply), source);
        latest = word ?? latest;
        if (word && (problems.length === 0 || tries++ >= step.retries)) return { solution: word };
        return { problem: [...problems.slice(0, mostProblems), 'Give the whole spec, corrected.'].join('\n') };
      },
    },
  );
  if (!latest) {
    const message = 'The model gave no spec that could be used, so the requirement was read by rule.';
    await context.effects.emit({ type: 'notice', key: context.key, message });
    return done(rest, 'read by rule');
  }
  const extended = extend(unread.earlier, latest);
  // A change may well ask for nothing but a look or a tidying.
  const written = isFresh || onlyJudges(task.repo) ? withAssumedParts(extended) : extended;
  const detail = `parts: ${latest.parts.length}, examples: ${latest.examples.length}, assumptions: ${latest.assumptions.length}`;
  const target = written.stack;
  return done(
    await withSpec({ ...rest, target }, written, unread.earlier, context),
    detail,
    outcome.status === 'done' ? outcome.reply : undefined,
  );
}

/** The earlier spec, with the numbers by which a later word can replace its items. */
function describe({ parts, examples, assumptions }: Spec): string {
  return [
    ...parts.map(({ number, text }) => `Part ${number}: ${text}`),
    ...examples.map(({ shown }, at) => `Example ${at + 1}:\n${shown}`),
    ...assumptions.map((text, at) => `Assumption ${at + 1}: ${text}`),
  ].join('\n');
}

export const specKind: StepKind<SpecStep> = { schema: specSchema, run: spec };
