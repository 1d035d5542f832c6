import type { z } from 'zod';
import { converse, type Reading, spoken } from '../../agent/converse.js';
import { readSolution } from '../../agent/reply/markers.js';
import type { Utterance } from '../../agent/speak.js';
import { oneOf, strict } from '../../core/schema.js';
import { inLanguage } from '../../spec/target.js';
import { type Context, done, type StepResult } from '../context.js';
import { dialogueFields } from '../fields.js';
import { attempted, type StepKind } from '../registry.js';
import type { State } from '../state.js';
import { subtask } from './subtask.js';

const discussSchema = strict({
  ...dialogueFields,
  kind: oneOf('kind', ['discuss']),
  /** `language`: the solution also sets the program's language, unless the user has named one. */
  decides: oneOf('decision', ['language']).optional(),
  /** `reply`: the assistant's whole reply is the solution, marked or not. */
  solution: oneOf('solution', ['marked', 'reply']).default('marked'),
}).describe("ends in a solution, kept as a note under the step's name");
export type DiscussStep = z.infer<typeof discussSchema>;

/** A dialogue that ends in a named solution, which joins long-term memory. */
function discuss(step: DiscussStep, state: State, context: Context): Promise<StepResult> {
  return attempted(step, state, context, (attempt) => decide(step, state, attempt));
}

async function decide(step: DiscussStep, state: State, context: Context): Promise<StepResult> {
  const dialogue = await subtask(step, 'decide', state, context);
  const outcome = await converse(dialogue, { read: step.solution === 'reply' ? whole : marked, reflect: distilled });
  if (outcome.status !== 'done') return { state, ...outcome };

  const notes = { ...state.notes, [step.name]: outcome.solution };
  const free = step.decides === 'language' && !context.task.languageStated;
  const target = free ? inLanguage(state.target, outcome.solution) : state.target;
  const [gist = ''] = outcome.solution.split('\n').filter((line) => line.trim() && !/^#|:\W*$/.test(line));
  return done({ ...state, notes, target }, gist.replace(/^[-*] /, '').slice(0, 100), outcome.reply);
}

async function marked(reply: Utterance): Promise<Reading<string>> {
  const solution = readSolution(spoken(reply));
  return solution ? { solution } : null;
}

async function whole(reply: Utterance): Promise<Reading<string>> {
  const solution = spoken(reply)
    .replace(/<\/?INFO>/g, '')
    .trim();
  return solution ? { solution } : { problem: 'The reply was empty.' };
}

async function distilled(reply: Utterance): Promise<Reading<string>> {
  return (await marked(reply)) ?? whole(reply);
}

export const discussKind: StepKind<DiscussStep> = { schema: discussSchema, run: discuss, leavesNote: true };
