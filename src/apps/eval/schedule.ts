import { join } from 'node:path';
import { messageOf, SurefootError } from '../../core/error.js';
import type { Recorded } from '../../core/events.js';
import { hashValue } from '../../core/hash.js';
import { type Arm, type EvalJob, portableModel } from './arms.js';
import { type Assessor, type Attempt, assess } from './assess.js';
import type { Executor } from './executor.js';
import type { Folder } from './folder.js';
import type { TaskResult, Unfinished } from './results.js';
import type { EvalTask } from './tasks.js';

export interface Pending {
  arm: Arm;
  task: EvalTask;
}

export type EvalEvent =
  /** `kept` of the `total` runs already have a result. */
  | { type: 'planned'; total: number; kept: number }
  | { type: 'started'; arm: string; task: string }
  | { type: 'notice'; message: string }
  | { type: 'result'; result: TaskResult }
  | ({ type: 'unfinished' } & Unfinished);

export interface Workshop extends Assessor {
  dir: string;
  folder: Folder;
  executor: Executor;
  jobs: number;
  cache: boolean;
  signal: AbortSignal;
  tell(event: EvalEvent): void;
}

/** These stops follow from what the arm did, so they count against it. Any other says nothing about it. */
const ownStops = ['budget', 'overflow'];
/** After this many provider failures in a row, an arm's other tasks are left for later. */
const mostOutages = 3;

/** Works through the runs in their order, `jobs` at a time, and gives those that were tried but could not be scored. */
export async function schedule(pending: Pending[], shop: Workshop): Promise<Unfinished[]> {
  const unfinished: Unfinished[] = [];
  const outages = new Map<Arm, number>();
  const queue = pending.values();

  async function work(): Promise<void> {
    for (const { arm, task } of queue) {
      if (shop.signal.aborted) return;
      if ((outages.get(arm) ?? 0) >= mostOutages) continue;
      const names = { arm: arm.record.name, task: task.id };
      shop.tell({ type: 'started', ...names });
      const { job, firstTry } = await nextJob({ arm, task }, shop);
      try {
        shop.tell({ type: 'result', result: await attempt({ arm, task }, job, shop) });
        outages.delete(arm);
      } catch (error) {
        if (shop.signal.aborted) return;
        const known = error instanceof SurefootError ? error : undefined;
        // A task that the provider refuses every time must not keep the others from their turn.
        if (known?.kind === 'provider' && firstTry) outages.set(arm, (outages.get(arm) ?? 0) + 1);
        const entry = { ...names, message: messageOf(error), hint: known?.hint };
        unfinished.push(entry);
        shop.tell({ type: 'unfinished', ...entry });
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(shop.jobs, pending.length) }, work));
  return unfinished;
}

async function runChain(job: EvalJob, shop: Workshop): Promise<Attempt> {
  const run = await shop.executor.run(job, shop.signal);
  if (!run.report && !ownStops.includes(run.stop?.kind ?? '')) {
    const { kind = 'crashed', message = 'The run did not end.', hint } = run.stop ?? {};
    throw new SurefootError(kind === 'crashed' ? 'setup' : kind, message, { hint });
  }
  const outage = outageIn(await shop.store.events(run.run));
  if (outage) throw new SurefootError('provider', `Time ran out while the provider was failing: ${outage}`);
  return run;
}

async function attempt({ arm: { record, agent }, task }: Pending, job: EvalJob, shop: Workshop): Promise<TaskResult> {
  const run = await (agent ? shop.executor.runOutside(agent, job, shop.signal) : runChain(job, shop));
  const result = await assess(record.name, task, run, shop);
  await shop.folder.add(result);
  // Only a run can tell which model the default turned out to be.
  const kept = shop.folder.head.arms.find(({ name }) => name === record.name);
  if (kept?.model === 'local:default') {
    kept.model = portableModel(run.model);
    await shop.folder.saveHead();
  }
  return result;
}

/** Why a call was still being retried when a time limit ended it, if one was. */
function outageIn(events: Recorded[]): string | undefined {
  const answered = new Set(events.flatMap((event) => (event.type === 'ask' ? event.key : [])));
  return events.filter((event) => event.type === 'ask.retried').find(({ key }) => !answered.has(key))?.message;
}

/** A run that ended in an outage cannot be resumed, so a fresh one takes its place. */
async function nextJob(pending: Pending, shop: Workshop): Promise<{ job: EvalJob; firstTry: boolean }> {
  for (let take = 0; ; take++) {
    const job = jobOf(pending, take, shop);
    const events = await shop.store.events(job.run);
    const last = events.at(-1);
    const ended = last?.type === 'run.finished' || (last?.type === 'run.stopped' && ownStops.includes(last.stop.kind));
    if (!ended || !outageIn(events)) return { job, firstTry: take === 0 && !last };
  }
}

function jobOf(
  { arm: { record, definition }, task }: Pending,
  take: number,
  { dir, folder, cache }: Workshop,
): EvalJob {
  const { requirement, base, language = definition.settings.language } = task;
  const run = `e${hashValue([folder.head.id, record.name, record.fingerprint, task.hash]).slice(0, 13)}${take > 0 ? `-${take}` : ''}`;
  const name = `${task.id.replace(/[^\w-]+/g, '_').slice(0, 60)}-${run}`;
  const settings = { ...definition.settings, language, holdOut: true };
  const out = join(dir, 'projects', record.name, name);
  return { run, requirement, base, definition: { ...definition, settings }, out, cache };
}
