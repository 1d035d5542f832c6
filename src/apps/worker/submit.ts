import { setTimeout as sleep } from 'node:timers/promises';
import { isError, SurefootError } from '../../core/error.js';
import { hashValue } from '../../core/hash.js';
import type { RunResult } from '../../core/result.js';
import type { Task } from '../../core/task.js';
import type { Journal, Store } from '../../journal/store.js';
import type { Host } from '../../run/host.js';
import type { Job } from '../../run/job.js';
import { startEvent } from '../../run/job.js';
import { collect } from './collect.js';
import { follow } from './follow.js';
import type { Submission } from './queue.js';
import { type Connection, cancelKeyOf, connect, jobIdOf, type Order } from './queue.js';

const OUTAGE_RETRIES = 60;
/** How often, 100 ms apart, to look for the job of a submitter who holds the run. */
const LOOKS = 30;

/** Queues a run, follows it as if it ran here, and delivers it here. */
export async function submit({ key, budget }: Submission, given: Job, store: Store, host: Host): Promise<RunResult> {
  let job = key === undefined ? given : { ...given, run: `k${hashValue(key).slice(0, 15)}` };
  const connection = await connect(host, OUTAGE_RETRIES);
  let journal: Journal | undefined;
  try {
    for (let look = 0; ; look++) {
      const history = await store.events(job.run);
      const [first] = history;
      if (first?.type === 'run.started') job = rejoin(job, first.task);
      if (history.some(({ type }) => type === 'run.finished')) break;

      const queued = await pending(connection, job.run);
      if (queued) {
        job = rejoin(job, queued.job.task);
        const message = `Run ${job.run} is already with the workers, and keeps its settings.`;
        host.onEvent?.({ type: 'notice', message });
        await follow(queued, connection, store, host);
        break;
      }
      // Until a worker takes the run over, this lease shows it as alive and keeps a second submitter out.
      journal = await store.journal(job.run).catch((error: unknown) => {
        if (!isError(error, 'lease') || look === LOOKS) throw error;
        return undefined;
      });
      if (journal && (await store.events(job.run, history.length)).length === 0) {
        const model = job.definition.settings.model ?? "the workers' model";
        const { seq } = await journal.append(await startEvent(job, model, history.length > 0, store.blobs));
        const order = { job, seq, budget, feedback: host.feedback };
        await enqueue(order, connection, host);
        await follow(order, connection, store, host);
        break;
      }
      await journal?.release();
      await sleep(100);
    }
  } catch (error) {
    if ((error as Error).name !== 'MaxRetriesPerRequestError') throw error;
    throw new SurefootError('setup', 'The queue at SUREFOOT_QUEUE_URL has stopped answering.', {
      hint: `Once it is back, run: surefoot resume ${job.run}`,
    });
  } finally {
    await Promise.allSettled([journal?.release(), connection.close()]);
  }
  return collect(job, store, host);
}

/** A run keeps the code that it began from: against a project that has moved on, its files would undo the newer work. */
function rejoin(job: Job, begun: Task): Job {
  const { requirement, repo, testCommand } = job.task;
  if (begun.requirement !== requirement || begun.repo?.dir !== repo?.dir) {
    const other = begun.requirement === requirement ? 'is for another project' : 'has another requirement';
    throw new SurefootError('usage', `The key belongs to run ${job.run}, which ${other}.`, { hint: 'Use a new key.' });
  }
  return { ...job, task: { ...begun, testCommand, repo: begun.repo && repo && { ...repo, base: begun.repo.base } } };
}

async function pending({ runs }: Connection, run: string): Promise<Order | undefined> {
  const queued = await runs.getJob(jobIdOf(run));
  return queued?.finishedOn ? undefined : queued?.data;
}

async function enqueue(order: Order, { redis, runs }: Connection, host: Host): Promise<void> {
  const { run } = order.job;
  await redis.del(cancelKeyOf(run));
  await runs.remove(jobIdOf(run));
  await runs.add('run', order, { jobId: jobIdOf(run) });
  // Some hosted services do not list their clients.
  const idle = (await runs.getWorkersCount().catch(() => 1)) === 0;
  if (idle) host.onEvent?.({ type: 'notice', message: 'No worker is connected yet. Start one with: surefoot worker' });
}
