import { type Candidate, type State, sameCode } from '../../../chain/state.js';
import type { Recorded } from '../../../core/events.js';
import type { CheckResult } from '../../../core/evidence.js';
import { isWithin, readKey } from '../../../core/key.js';
import type { Blobs, Snapshot } from '../../../core/snapshot.js';
import { getJson } from '../../../journal/json.js';

type Ask = Extract<Recorded, { type: 'ask' }>;

/** The reply that a subtask hands on, which is the one that the gate scores. */
export interface Handover {
  ask: Ask;
  /** The step's name. */
  subtask: string;
  /** The code after its step. For a plan or a diagnosis, the code that was written from it, if any was. */
  snapshot: Snapshot | null;
  /** Whether that code passed the next check or review. Null: nothing judged it. */
  passedNext: boolean | null;
}

/** Follows a run step by step, and pairs each reply that was handed on with what became of its code. */
export async function handoversOf(events: Recorded[], blobs: Blobs): Promise<Handover[]> {
  const steps = new Map(events.filter((event) => event.type === 'step.started').map((step) => [step.key, step]));
  const handovers: Handover[] = [];
  const settle = (passed: boolean | null, judged: (snapshot: Snapshot) => boolean): void => {
    for (const one of handovers) if (one.snapshot && judged(one.snapshot)) one.passedNext ??= passed;
  };
  let before: Pick<Candidate, 'snapshot'> = { snapshot: {} };

  for (const event of events.filter((event) => event.type === 'step.finished')) {
    const step = steps.get(event.key);
    if (!step) continue;
    const { working } = await getJson<State>(blobs, event.state);
    const own = firstAttempts(events, step.key);
    const judged = (snapshot: Snapshot): boolean => sameCode({ snapshot }, before);

    if (step.kind === 'write') {
      const writers = repliesIn(own).filter(({ key }) => own.some((one) => one.type === 'revision' && one.key === key));
      for (const ask of writers) handovers.push({ ask, subtask: step.name, ...fateOf(ask, own, working.snapshot) });
      if (writers.length > 0) for (const plan of handovers) plan.snapshot ??= working.snapshot;
    } else if (event.status === 'done' && step.kind === 'discuss') {
      const ask = repliesIn(own).at(-1);
      if (ask && !wasReplaced(ask, own)) handovers.push({ ask, subtask: step.name, snapshot: null, passedNext: null });
    } else if (event.status === 'done' && step.kind === 'check') {
      // A check that went back to an earlier candidate found this one worse.
      settle(sameCode(working, before) && passes(working.evidence?.results), judged);
    } else if (event.status === 'done' && step.kind === 'review' && working.review?.stale === false) {
      settle(working.review.approved, judged);
    }
    before = working;
  }
  const closing = events.findLast((event) => event.type === 'run.finished')?.report.checks;
  settle(passes(closing), (snapshot) => wasDelivered(snapshot, events));
  return handovers;
}

/** A step's events without the gate's second attempt, whose reply no threshold is ever applied to. */
function firstAttempts(events: Recorded[], step: string): Recorded[] {
  return events.filter((event) => 'key' in event && isWithin(event.key, step) && !readKey(event.key).retryOf);
}

/** After a resume with other settings a key may have been asked twice; the later reply is the one that was used. */
function repliesIn(events: Recorded[]): Ask[] {
  return [...new Map(events.filter((event) => event.type === 'ask').map((ask) => [ask.key, ask])).values()];
}

function wasReplaced({ key }: Ask, own: Recorded[]): boolean {
  return own.some((event) => event.type === 'gate' && event.key === key && event.outcome === 'kept-second');
}

/** A reply that the gate replaced is not credited with its successor's code. Only the gate's own check judged it. */
function fateOf(ask: Ask, own: Recorded[], handedOn: Snapshot): Pick<Handover, 'snapshot' | 'passedNext'> {
  if (!wasReplaced(ask, own)) return { snapshot: handedOn, passedNext: null };
  const { dialogue } = readKey(ask.key);
  const within = own.filter((event) => 'key' in event && isWithin(event.key, dialogue));
  return {
    snapshot: within.findLast((event) => event.type === 'revision')?.snapshot ?? {},
    passedNext: passes(within.find((event) => event.type === 'check')?.result.results),
  };
}

function passes(results: CheckResult[] = []): boolean | null {
  const ran = results.filter(({ status }) => status !== 'not-run');
  return ran.length === 0 ? null : ran.every(({ status }) => status === 'pass');
}

/** The delivered project is this code, with no more than the tests and documents that are added at the end. */
export function wasDelivered(snapshot: Snapshot, events: Recorded[]): boolean {
  const delivered = events.findLast((event) => event.type === 'run.finished')?.report.snapshot;
  const paths = events.flatMap((event) => (event.type === 'revision' ? event.paths : []));
  return delivered !== undefined && paths.every((path) => snapshot[path]?.hash === delivered[path]?.hash);
}
