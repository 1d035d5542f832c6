import type { Job } from 'bullmq';
import type { Logger } from 'pino';
import { SurefootError } from '../../core/error.js';
import { provided } from '../../core/on-demand.js';
import type { Stop } from '../../core/result.js';
import { stopOf } from '../../core/result.js';
import { giveUp, workersLost } from './give-up.js';
import { logEvent } from './log.js';
import type { Metrics } from './metrics.js';
import { perform, type Workshop } from './perform.js';
import type { Order } from './queue.js';
import { handedBack, recordStop } from './stops.js';
import type { Turns } from './turns.js';
import type { Webhook } from './webhook.js';

export interface Shift extends Workshop {
  log: Logger;
  metrics: Metrics;
  webhook: Webhook | null;
  inTurn: Turns;
  stallMs: number;
  maxStalls: number;
}

/** These may be this worker's trouble alone, or pass. */
const worthRetrying: Stop['kind'][] = ['setup', 'transient', 'lease', 'crashed'];

/** Does one job, and tells BullMQ what became of it: done, to be tried again, handed back or failed. */
export async function processJob(job: Job<Order>, token: string, shift: Shift): Promise<void> {
  const { UnrecoverableError, WaitingError } = provided<typeof import('bullmq')>('bullmq');
  const { store, metrics } = shift;
  const { run } = job.data.job;
  const log = shift.log.child({ run });
  const events = await store.events(run, job.data.seq - 1);
  if (events.length === 0) {
    throw new UnrecoverableError('The worker does not find the run: it must have the same SUREFOOT_DATABASE_URL.');
  }
  const finished = events.some(({ type }) => type === 'run.finished');
  // The queue also counts a job that was only waiting for its turn, and the journal a stop that it could not record.
  const lost = finished ? 0 : Math.min(job.stalledCounter, workersLost(events));
  if (lost >= shift.maxStalls) return fail(job, token, shift, lost);
  // A last chance is had alone, so that no run fails for what another did to their worker.
  const alone = lost > 0 && lost === shift.maxStalls - 1;
  const stop = await shift.inTurn(alone, () => attempt(job, token, shift, log)).catch(stopOf);
  if (!stop) return;
  log.warn({ kind: stop.kind, reason: stop.message }, 'run stopped');

  if (stop === handedBack) {
    await job.moveToWait(token);
    throw new WaitingError();
  }
  // Settings that an earlier attempt could work with are not at fault: a model's server may be down.
  const retry = worthRetrying.includes(stop.kind) || (stop.kind === 'usage' && events.length > 1);
  if (retry && job.attemptsMade + 1 < (job.opts.attempts ?? 1)) throw new Error(stop.message);
  await confirm(job, token, shift);
  await recordStop(store, run, stop);
  metrics.ended({ verdict: null, stop });
  if (retry) throw new UnrecoverableError(stop.message);
}

async function attempt(job: Job<Order>, token: string, shift: Shift, log: Logger): Promise<Stop | null> {
  const { metrics, host } = shift;
  if (host.signal.aborted) return handedBack;
  let finishedHere = false;
  metrics.active.inc();
  const result = await perform(job.data, shift, {
    confirm: () => confirm(job, token, shift),
    onEvent(event) {
      finishedHere ||= event.type === 'run.finished';
      metrics.observe(event);
      logEvent(log, event);
    },
  }).finally(() => metrics.active.dec());
  if (!result.verdict) return result.stop;
  if (finishedHere) metrics.ended(result);
  await shift.webhook?.announce(result);
  return null;
}

/** A worker that wakes from a freeze must not take the run back from its successor. */
async function confirm(job: Job<Order>, token: string, { stallMs }: Shift): Promise<void> {
  if (await job.extendLock(token, stallMs)) return;
  throw new SurefootError('lease', 'The run has been given to another worker.');
}

async function fail(job: Job<Order>, token: string, shift: Shift, lost: number): Promise<never> {
  await confirm(job, token, shift);
  const result = await giveUp(job.data.job, shift.store, lost);
  shift.metrics.ended(result);
  await shift.webhook?.announce(result);
  const { UnrecoverableError } = provided<typeof import('bullmq')>('bullmq');
  throw new UnrecoverableError(result.report?.reason);
}
