import { z } from 'zod';
import { agreement, printed } from '../../confidence/agreement.js';
import { hashValue } from '../../core/hash.js';
import { oneOf, strict } from '../../core/schema.js';
import { answerIn } from '../../proof/challenge/questions.js';
import { settingOf, variationsOf } from '../../proof/challenge/vary.js';
import { checksPass } from '../../proof/compare.js';
import { count } from '../../proof/verdict.js';
import { withOutput } from '../../spec/cases.js';
import { type Context, done, type StepResult, within } from '../context.js';
import { stepFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import { type Candidate, type Poll, type State, sameCode, type Vote } from '../state.js';
import { examine } from './check.js';

const agreeSchema = strict({
  ...stepFields,
  kind: oneOf('kind', ['agree']),
  /** The more samples vote, the likelier it is that two share a mistake. */
  among: z.int().min(2).max(100).default(4),
  /** Where the Tester gave no inputs, vote on inputs like the examples'. A sample that too few agree with cannot pass. */
  examples: z.boolean().default(false),
  /** How many samples have to agree on inputs like the examples'. */
  quorum: z.int().min(2).max(100).default(2),
}).describe('keeps a sample once others print the same');
export type AgreeStep = z.infer<typeof agreeSchema>;

const mostVariations = 12;

/** Runs the working sample on the poll's inputs. Wrong programs tend to be wrong in different ways, so two that print the same end the poll. */
async function agree(step: AgreeStep, state: State, context: Context): Promise<StepResult> {
  const { working, target } = state;
  const passes = working.evidence && checksPass(working.evidence);
  const poll = passes && (state.poll ?? (step.examples && (await pollOnExamples(state, context))));
  if (!poll) return { state, status: 'skipped', detail: 'nothing to compare' };
  const tried = await examine(working, target, { cases: poll.trials, files: {}, withdrawn: [] }, context);
  const results = tried.evidence.results.filter(({ id }) => poll.trials.some((trial) => trial.id === id));
  const vote = { candidate: working, results };
  const votes = [...poll.votes, vote];

  const { next, isSettled } = poll.onExamples
    ? seconded(votes, step.quorum, state)
    : await agreedOnInputs(vote, poll, state, context);
  if (next.best && !sameCode(next.best, state.best)) {
    await context.effects.emit({
      type: 'candidate',
      key: context.key,
      snapshot: hashValue(next.best.snapshot),
      kept: true,
      reason: isSettled ? 'another sample prints the same' : 'no other does better on the inputs',
    });
  }
  const open = !isSettled && votes.length < Math.max(step.among, step.quorum) ? { ...poll, votes } : undefined;
  const needed = poll.onExamples ? step.quorum : 2;
  const undecided = votes.length === 1 ? 'the first to vote' : `${votes.length} have voted, and ${needed} must agree`;
  const detail = isSettled
    ? `${needed} samples agree on ${poll.trials[0] ? count(poll.trials.length, 'input') : 'the examples'}`
    : undecided;
  return done({ ...next, poll: open }, detail);
}

interface Count {
  next: State;
  isSettled: boolean;
}

async function pollOnExamples(
  { working, target, suite }: State,
  { task, effects }: Context,
): Promise<Poll | undefined> {
  const setting = settingOf(target, task.requirement, await effects.workspace.files(working.snapshot));
  const examples = suite.cases.filter(({ source }) => source === 'example');
  const each = Math.ceil(mostVariations / examples.length);
  const varied = examples.flatMap((one) => variationsOf(one, setting, each).slice(1, each + 1));
  const trials = [...new Map(varied.map((trial) => [trial.id, trial])).values()].slice(0, mostVariations);
  // With nothing to compare on, a second sample is worth its tokens only for a command.
  const isWorthIt = trials.length > 0 || (examples.length > 0 && target.kind === 'command');
  return isWorthIt ? { trials, votes: [], onExamples: true } : undefined;
}

/**
 * One of many tries may fit the examples by luck, and two may overlook the same rule. A varied input may be invalid, so two samples
 * differ only where both answer, and the one that answers most is kept. Each is a rival of the others in the challenge.
 */
function seconded(votes: Vote[], quorum: number, state: State): Count {
  const answers = ({ results }: Vote): (string | null)[] => results.map(answerIn);
  const answered = (one: Vote): number => answers(one).filter((answer) => answer !== null).length;
  function agrees(one: Vote, other: Vote): boolean {
    const theirs = answers(other);
    return answers(one).every((answer, at) => answer === null || theirs[at] === null || answer === theirs[at]);
  }
  function partyFrom(start: number): Vote[] {
    const party: Vote[] = [];
    for (const vote of votes.slice(start)) if (party.every((one) => agrees(one, vote))) party.push(vote);
    return party;
  }
  const [largest = []] = votes.map((_, at) => partyFrom(at)).toSorted((a, b) => b.length - a.length);
  const [kept] = (largest.length > 1 ? largest : votes).toSorted((a, b) => answered(b) - answered(a));
  const isSettled = largest.length >= quorum;
  const rivals = votes.map(({ candidate }) => candidate.snapshot);
  return { next: { ...state, best: kept?.candidate ?? state.best, rivals, isAlone: !isSettled }, isSettled };
}

/** The earlier of two that agree is kept, and their outputs become tests. */
async function agreedOnInputs(vote: Vote, poll: Poll, state: State, context: Context): Promise<Count> {
  const peer = poll.votes.find((earlier) => alike(earlier, vote));
  const settled = peer && (await withOutputs(peer, poll, state, within(context, 'settle')));
  return { next: settled ?? { ...state, best: leader([...poll.votes, vote]) }, isSettled: Boolean(settled) };
}

function outputsOf({ results }: Vote): string[] {
  return results.map(printed);
}

/** Programs that ignore their input are all alike, so the outputs must differ from one input to another. */
function alike(a: Vote, b: Vote): boolean {
  const [mine, theirs] = [outputsOf(a), outputsOf(b)];
  return new Set(mine.filter(Boolean)).size > 1 && mine.every((output, at) => output === theirs[at]);
}

/** Null if the outputs do not come again, as where chance or the clock decide them. */
async function withOutputs(vote: Vote, { trials }: Poll, state: State, context: Context): Promise<State | null> {
  const outputs = outputsOf(vote);
  const cases = trials.flatMap((trial, at) => (outputs[at] ? [withOutput(trial, outputs[at])] : []));
  const suite = { ...state.suite, cases: [...state.suite.cases, ...cases] };
  const best = await examine(vote.candidate, state.target, suite, context);
  return checksPass(best.evidence) ? { ...state, suite, working: best, best } : null;
}

/** The sample that answers most inputs, then the one most like the others, then the surest. */
function leader(votes: Vote[]): Candidate {
  const shares = agreement(votes.map(({ results }) => results));
  const ranked = votes
    .map((vote, at) => ({ ...vote, answers: outputsOf(vote).filter(Boolean).length, share: shares[at] ?? 0 }))
    .toSorted((a, b) => b.answers - a.answers || b.share - a.share || doubt(a) - doubt(b));
  return (ranked[0] as Vote).candidate;
}

function doubt({ candidate }: Vote): number {
  return candidate.uncertainty ?? 0;
}

export const agreeKind: StepKind<AgreeStep> = { schema: agreeSchema, run: agree };
