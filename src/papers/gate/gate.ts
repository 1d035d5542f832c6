import type { Utterance } from '../../agent/speak.js';
import { fenced } from '../../agent/template.js';
import { type Context, type Step, type StepResult, within } from '../../chain/context.js';
import { faultsOf } from '../../chain/faults.js';
import type { DialogueFields } from '../../chain/fields.js';
import { weigh } from '../../chain/selection.js';
import { type State, sameCode } from '../../chain/state.js';
import { examine } from '../../chain/steps/check.js';
import { estimate } from '../../confidence/estimators.js';
import { uncertainSpans } from '../../confidence/spans.js';
import type { RunEvent } from '../../core/events.js';
import { seedFor } from '../../core/hash.js';
import { readKey } from '../../core/key.js';
import { meetsExpectations } from '../../proof/verdict.js';
import { estimatorNamed } from './estimator-names.js';
import type { GateDecision, GateMode, Passage } from './events.js';
import { buildQuery } from './retrieval/query.js';

const unmeasured = 'gives no token probabilities, so its replies are unmeasured. Checks still decide what is kept.';
const sourceless = 'The gate doubted a reply and found nothing to look up. Give it a source with --docs or --web.';
const mostSpans = 5;
/** No single look-up may take more of the phase's budget than this, in characters. */
const longestLookUp = 1500;

/**
 * The uncertainty gate, around the reply that a subtask hands on: score it, and if the model was guessing,
 * look the doubtful places up and ask again.
 */
export async function gated(
  step: Step & DialogueFields,
  start: State,
  context: Context,
  attempt: (context: Context) => Promise<StepResult>,
): Promise<StepResult> {
  const first = await attempt(context);
  const { reply } = first;
  if (!step.gate || !reply) return first;

  const { effects, task, signal } = context;
  const { mode, estimator: named, keep, budget, rate } = context.team.gate;
  const estimator = estimatorNamed(named);
  if (estimator !== named) await effects.emit(notice(`The estimator ${named} was removed, so ${estimator} is used.`));
  const u = estimate(estimator, reply);
  const threshold = effects.threshold(step.assistant, estimator, step.name);
  const decide = async (
    result: StepResult,
    how: Pick<GateDecision, 'outcome' | 'query' | 'sources'>,
  ): Promise<StepResult> => {
    await effects.emit({ type: 'gate', key: reply.key, subtask: step.name, mode, estimator, u, threshold, ...how });
    return result;
  };
  if (u === null && mode === 'calibrated')
    await effects.emit(notice(`${effects.profile(step.assistant).spec} ${unmeasured}`));
  if (!fires(mode, u, threshold, rate, reply)) return decide(first, { outcome: 'let-through' });

  const byEvidence = keep === 'evidence' && !sameCode(first.state.working, start.working);
  const checked = ({ state }: StepResult, part: string): ReturnType<typeof examine> =>
    examine(state.working, state.target, state.suite, within(context, part));
  const candidate = byEvidence ? await checked(first, 'gate') : null;
  // No second reply could do better than one that meets every expected result.
  if (candidate && meetsExpectations(candidate.evidence)) return decide(first, { outcome: 'kept-first' });

  const failure = faultsOf(candidate ? { ...first.state, working: candidate } : start, task)[0]?.detail;
  const spans = uncertainSpans(reply, mostSpans);
  const query = buildQuery({
    language: start.target.language,
    requirement: task.requirement,
    code: reply.text,
    spans,
    failure,
  });
  const { phase } = readKey(context.key);
  const spent = start.retrieved?.[phase] ?? 0;
  const limits = { packages: (candidate ?? start.working).packages, maxChars: Math.min(longestLookUp, budget - spent) };
  const passages = limits.maxChars > 0 ? await effects.lookUp(`${context.key}/lookup`, query, limits, signal) : [];
  // Where no check stands behind the gate, a chain without sources does nothing about its doubts.
  if (passages.length === 0 && spent === 0 && keep === 'second') await effects.emit(notice(sourceless));
  if (passages.length === 0) return decide(first, { outcome: 'nothing-found', query });

  const second = await attempt({ ...within(context, 'retry'), references: quote(passages) });
  const worthless = keep === 'evidence' && second.state.unchanged > first.state.unchanged;
  const better =
    second.reply &&
    !worthless &&
    (!candidate || (await weigh(await checked(second, 'retry/gate'), candidate, context)).kept);
  const kept = better ? second : first;
  const chars = passages.reduce((sum, { title, text }) => sum + title.length + text.length, spent);
  const state = { ...kept.state, retrieved: { ...start.retrieved, [phase]: chars } };
  return decide(
    { ...kept, state },
    { outcome: better ? 'kept-second' : 'kept-first', query, sources: passages.map(({ title }) => title) },
  );
}

function fires(mode: GateMode, u: number | null, threshold: number, rate: number, reply: Utterance): boolean {
  if (mode === 'calibrated') return u !== null && u > threshold;
  // Drawn from the reply, so that the same replies give the same run.
  if (mode === 'random') return seedFor(0, reply.key + reply.text) / 2 ** 31 < rate;
  return mode === 'always';
}

/** The same event each time, so the journal keeps it once. */
function notice(message: string): RunEvent {
  return { type: 'notice', key: 'gate', message };
}

function quote(passages: Passage[]): string {
  return fenced(passages.map(({ title, text }) => `${title}\n${text}`).join('\n\n'), 'text');
}
