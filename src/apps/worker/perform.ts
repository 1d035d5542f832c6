import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Redis } from 'ioredis';
import type { Recorded, RunEvent } from '../../core/events.js';
import type { Report, RunResult, Stop } from '../../core/result.js';
import type { Store } from '../../journal/store.js';
import { openModel } from '../../models/open.js';
import { execute } from '../../run/execute.js';
import type { Host } from '../../run/host.js';
import type { ModelSettings, Settings } from '../../settings/settings.js';
import { confine } from './confine.js';
import { withBudget, withRate } from './limits.js';
import { cancelKeyOf, type Order } from './queue.js';
import { cancelled, handedBack } from './stops.js';

/** What a worker brings to every run. `host.signal` is its shutdown. */
export interface Workshop {
  store: Store;
  redis: Redis;
  host: Host;
  settings: Settings;
  offered: ModelSettings[];
  rates: Record<string, number>;
}

interface Attempt {
  onEvent(event: Recorded): void;
  /** Throws unless the queue still gives the run to this attempt. */
  confirm(): Promise<void>;
}

const CANCEL_POLL_MS = 500;

/** One attempt at a queued run, from wherever its journal ends. */
export async function perform(order: Order, shop: Workshop, attempt: Attempt): Promise<RunResult> {
  const { store, redis, host } = shop;
  const { run, task, definition } = order.job;
  const settings = confine(definition.settings, shop.settings, shop.offered);
  // An answer is for the question that its sender saw, not for the next one.
  const answered = (await store.events(run, order.seq)).some((event) => event.type === 'consult');

  const cancel = new AbortController();
  const watch = setInterval(async () => {
    if (redis.status === 'ready' && (await redis.exists(cancelKeyOf(run)).catch(() => 0))) cancel.abort();
  }, CANCEL_POLL_MS);
  const reword = (stop: Stop): Stop => {
    if (stop.kind !== 'interrupted') return stop;
    return host.signal.aborted && !cancel.signal.aborted ? handedBack : cancelled;
  };
  const readdress = (report: Report): Report =>
    report.change && task.repo ? { ...report, change: { ...report.change, repo: task.repo.dir } } : report;
  const journal: Store['journal'] = async (id) => {
    await attempt.confirm();
    // The queue has given the run to us, so whoever holds it is the submitter, dead or frozen.
    const taken = await store.journal(id, { takeOver: true });
    const reworded = (event: RunEvent): RunEvent => {
      if (event.type === 'run.finished') return { ...event, report: readdress(event.report) };
      return event.type === 'run.stopped' ? { ...event, stop: reword(event.stop) } : event;
    };
    return { ...taken, append: (event) => taken.append(reworded(event)) };
  };

  // The submitter's folder means nothing here, and must not name one of ours for the sandbox to read.
  const nowhere = await mkdtemp(join(tmpdir(), 'surefoot-worker-'));
  const job = {
    ...order.job,
    task: { ...task, ...(task.repo && { repo: { ...task.repo, dir: nowhere } }) },
    definition: { ...definition, settings },
  };
  try {
    const result = await execute(
      job,
      { ...store, journal },
      {
        ...host,
        deliverLater: true,
        feedback: answered ? undefined : order.feedback,
        signal: AbortSignal.any([host.signal, cancel.signal]),
        onEvent: (event) => 'seq' in event && attempt.onEvent(event),
        openModel: async (...args) =>
          withBudget(withRate(await (host.openModel ?? openModel)(...args), redis, shop.rates), redis, order.budget),
      },
    );
    return { ...result, stop: result.stop && reword(result.stop), report: result.report && readdress(result.report) };
  } finally {
    clearInterval(watch);
    await rm(nowhere, { recursive: true, force: true });
  }
}
