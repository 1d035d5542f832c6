import type { Recorded } from '../../core/events.js';
import type { CheckResult } from '../../core/evidence.js';
import type { Blobs, Snapshot } from '../../core/snapshot.js';
import { type State, sameCode } from '../../steps/state.js';
import { getJson } from '../../store/json.js';

type Ask = Extract<Recorded, { type: 'ask' }>;

/** The reply that a subtask hands on. */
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
  const started = new Map<string, Extract<Recorded, { type: 'step.started' }>>();
  const asks = new Map<string, Ask>();
  const writers = new Set<string>();
  const handovers: Handover[] = [];
  let working: Pick<State['working'], 'snapshot'> = { snapshot: {} };

  const settle = (passed: boolean | null, judged: (snapshot: Snapshot) => boolean): void => {
    for (const one of handovers) if (one.snapshot && judged(one.snapshot)) one.passedNext ??= passed;
  };

  for (const event of events) {
    if (event.type === 'step.started') started.set(event.key, event);
    if (event.type === 'ask') asks.set(event.key, event);
    if (event.type === 'revision') writers.add(event.key);
    if (event.type === 'run.finished') {
      settle(passes(event.report.checks), (snapshot) => wasDelivered(snapshot, events));
    }
    const step = event.type === 'step.finished' ? started.get(event.key) : undefined;
    if (event.type !== 'step.finished' || !step) continue;

    const before = working;
    const after = (await getJson<State>(blobs, event.state)).working;
    working = after;
    const own = (): Ask[] => [...asks.values()].filter(({ key }) => key.startsWith(`${step.key}/`));
    const hand = (ask: Ask, snapshot: Snapshot | null): void => {
      handovers.push({ ask, subtask: step.name, snapshot, passedNext: null });
    };
    const judged = (snapshot: Snapshot): boolean => sameCode({ snapshot }, before);

    if (step.kind === 'write') {
      const replies = own().filter(({ key }) => writers.has(key));
      for (const ask of replies) hand(ask, after.snapshot);
      for (const one of replies.length > 0 ? handovers : []) one.snapshot ??= after.snapshot;
    } else if (event.status !== 'done') continue;
    else if (step.kind === 'discuss') {
      for (const ask of own().slice(-1)) hand(ask, null);
    } else if (step.kind === 'check') {
      // A check that went back to an earlier candidate found this one worse.
      settle(sameCode(after, before) && passes(after.evidence?.results ?? []), judged);
    } else if (step.kind === 'review' && after.review?.stale === false) settle(after.review.approved, judged);
  }
  return handovers;
}

function passes(results: CheckResult[]): boolean | null {
  const ran = results.filter(({ status }) => status !== 'not-run');
  return ran.length === 0 ? null : ran.every(({ status }) => status === 'pass');
}

/** The delivered project is this code, with no more than the tests and documents that are added at the end. */
export function wasDelivered(snapshot: Snapshot, events: Recorded[]): boolean {
  const delivered = events.findLast((event) => event.type === 'run.finished')?.report.snapshot;
  const paths = events.flatMap((event) => (event.type === 'revision' ? event.paths : []));
  return delivered !== undefined && paths.every((path) => snapshot[path]?.hash === delivered[path]?.hash);
}
