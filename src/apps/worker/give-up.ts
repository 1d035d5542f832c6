import { initialState, type State } from '../../chain/state.js';
import type { Recorded } from '../../core/events.js';
import type { Report, RunResult } from '../../core/result.js';
import type { Blobs } from '../../core/snapshot.js';
import type { Task } from '../../core/task.js';
import { getJson, putJson } from '../../journal/json.js';
import type { Store } from '../../journal/store.js';
import { resultOf } from '../../run/inspect.js';
import type { Job } from '../../run/job.js';

/** How many workers took the run and never said how it ended. The first of the `events` is the submitter's. */
export function workersLost([, ...events]: Recorded[]): number {
  const count = (type: Recorded['type']): number => events.filter((event) => event.type === type).length;
  return count('run.resumed') - count('run.stopped');
}

/** Ends a run that kills its workers as failed. No check is run, since a check may be what kills them. */
export async function giveUp({ run, task }: Job, store: Store, lost: number): Promise<RunResult> {
  const journal = await store.journal(run, { takeOver: true });
  try {
    const events = await store.events(run);
    if (!events.some(({ type }) => type === 'run.finished')) {
      const reason =
        `Its worker died or froze ${lost === 1 ? 'once' : `${lost} times`}, so the run was given up before its final checks. ` +
        "The workers' logs may show why, such as a lack of memory.";
      const unchecked = { checks: [], withdrawn: [], parts: [], findings: [], packages: [], commands: {} };
      const kept = await salvage(task, events, store.blobs);
      await journal.append({ type: 'run.finished', report: { verdict: 'failed', reason, ...unchecked, ...kept } });
    }
  } finally {
    await journal.release();
  }
  return resultOf(await store.summary(run), await store.events(run));
}

/** A new project gets its best code so far. An existing one is left as it is. */
async function salvage(
  { target, repo }: Task,
  events: Recorded[],
  blobs: Blobs,
): Promise<Pick<Report, 'target' | 'snapshot' | 'revisions' | 'change'>> {
  if (repo) {
    const change = { repo: repo.dir, files: [], patch: null, branch: null, applied: false, notes: [], remarks: [] };
    return { target, snapshot: {}, change };
  }
  const step = events.findLast((event) => event.type === 'step.finished');
  const state = step ? await getJson<State>(blobs, step.state) : initialState(target, []);
  const { snapshot, history } = state.best ?? state.working;
  return { target: state.target, snapshot, revisions: await putJson(blobs, history) };
}
