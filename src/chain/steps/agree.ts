import { z } from 'zod';
import { agreement, printed } from '../../confidence/agreement.js';
import { hashValue } from '../../core/hash.js';
import { oneOf, strict } from '../../core/schema.js';
import { checksPass } from '../../proof/compare.js';
import { count } from '../../proof/verdict.js';
import { withOutput } from '../../spec/cases.js';
import { type Context, done, type StepResult, within } from '../context.js';
import { stepFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import { type Candidate, type Poll, type State, sameCode, type Vote } from '../state.js';
import { challenged, openQuestions } from '../verdict.js';
import { examine } from './check.js';

const agreeSchema = strict({
  ...stepFields,
  kind: oneOf('kind', ['agree']),
  /** The more samples vote, the likelier it is that two share a mistake. */
  among: z.int().min(2).max(100).default(4),
  /** Where the Tester gave no inputs, vote on those of the questions that the challenge raises. */
  doubts: z.boolean().default(false),
}).describe('keeps a sample once another prints the same');
export type AgreeStep = z.infer<typeof agreeSchema>;

/**
 * Runs the working sample on the Tester's inputs. Wrong programs tend to be wrong in different ways, so once two
 * samples print the same for all of them, the earlier is kept and those outputs become tests.
 */
async function agree(step: AgreeStep, state: State, context: Context): Promise<StepResult> {
  const { working, target, suite } = state;
  const passes = working.evidence && checksPass(working.evidence);
  const poll = passes && (state.poll ?? (step.doubts && (await pollOnDoubts(state, context))));
  if (!poll) return { state, status: 'skipped', detail: 'nothing to compare' };
  const tried = await examine(working, target, { cases: poll.trials, files: {}, withdrawn: [] }, context);
  const results = tried.evidence.results.filter(({ id }) => poll.trials.some((trial) => trial.id === id));
  const vote = { candidate: working, results };
  const votes = [...poll.votes, vote];

  const peer = poll.votes.find((earlier) => alike(earlier, vote, poll));
  const settled = peer && (await settle(peer, poll, state, within(context, 'settle')));
  const best = settled?.best ?? leader(poll.onDoubts ? votes.slice(0, 1) : votes);
  if (!sameCode(best, state.best)) {
    const reason = settled ? 'another sample prints the same' : 'no other does better on the inputs';
    await context.effects.emit({
      type: 'candidate',
      key: context.key,
      snapshot: hashValue(best.snapshot),
      kept: true,
      reason,
    });
  }
  const agreed = poll.onDoubts ? poll.trials.length : (settled?.suite.cases.length ?? 0) - suite.cases.length;
  if (settled) return done(settled, `two samples agree on ${count(agreed, 'input')}`);
  const open = votes.length < step.among ? { ...poll, votes } : undefined;
  return done(
    { ...state, best, poll: open },
    votes.length === 1 ? 'the first to vote' : `no two of ${votes.length} agree`,
  );
}

async function pollOnDoubts(state: State, context: Context): Promise<Poll | undefined> {
  const trials = openQuestions(await challenged(state.working, state, context), state).flatMap(
    ({ trial }) => trial ?? [],
  );
  return trials.length > 0 ? { trials, votes: [], onDoubts: true } : undefined;
}

function outputsOf({ results }: Vote): string[] {
  return results.map(printed);
}

/** Programs that ignore their input are all alike, so the outputs must differ from one input to another. */
function alike(a: Vote, b: Vote, { onDoubts }: Poll): boolean {
  const [mine, theirs] = [outputsOf(a), outputsOf(b)];
  const ran = onDoubts ? a.results.every(({ status }) => status === 'pass') : new Set(mine.filter(Boolean)).size > 1;
  return ran && mine.every((output, at) => output === theirs[at]);
}

/** Null if the outputs do not come again, as where chance or the clock decide them. */
async function settle(vote: Vote, { trials, onDoubts }: Poll, state: State, context: Context): Promise<State | null> {
  if (onDoubts) return { ...state, working: vote.candidate, best: vote.candidate, poll: undefined };
  const outputs = outputsOf(vote);
  const cases = trials.flatMap((trial, at) => (outputs[at] ? [withOutput(trial, outputs[at])] : []));
  const suite = { ...state.suite, cases: [...state.suite.cases, ...cases] };
  const best = await examine(vote.candidate, state.target, suite, context);
  return checksPass(best.evidence) ? { ...state, suite, working: best, best, poll: undefined } : null;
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
