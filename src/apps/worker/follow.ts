import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../../journal/store.js';
import { watchForStop } from '../../run/execute.js';
import type { Host } from '../../run/host.js';
import { type Connection, cancelKeyOf, DAY_S, jobIdOf, type Order } from './queue.js';
import { cancelled, recordStop } from './stops.js';

const POLL_MS = 250;

/** Passes on a queued run's progress until it has ended, and an interrupt to whoever has the run. */
export async function follow(order: Order, { redis, runs }: Connection, store: Store, host: Host): Promise<void> {
  const { run } = order.job;
  const jobId = jobIdOf(run);
  const relay = createRelay(order, store, host);
  const stopRequest = watchForStop(store, run, order.seq - 1);
  host.onStart?.(run);
  try {
    for (;;) {
      if (host.signal.aborted || stopRequest.signal.aborted) {
        await redis.set(cancelKeyOf(run), 1, 'EX', DAY_S);
        // A job that a worker holds cannot be removed; that worker sees the key.
        if (await runs.remove(jobId)) await recordStop(store, run, cancelled);
      }
      const state = await runs.getJobState(jobId);
      if (state === 'failed') {
        const message = (await runs.getJob(jobId))?.failedReason ?? 'The job failed.';
        await recordStop(store, run, { kind: 'crashed', message });
      }
      if ((await relay()) || state === 'completed' || state === 'failed') return;
      if (state === 'unknown') {
        if (await redis.exists(cancelKeyOf(run))) return await recordStop(store, run, cancelled);
        // Redis has lost the job, as in a restart without persistence. The journal has all that was done.
        await runs.add('run', order, { jobId });
      }
      await sleep(POLL_MS);
    }
  } finally {
    stopRequest.close();
  }
}

/** Each call reports what is new, and tells whether the run has finished. */
function createRelay({ job: { run }, seq: queuedAt }: Order, store: Store, { onEvent }: Host): () => Promise<boolean> {
  let seq = queuedAt - 1;
  const shown = new Map<string, number>();
  return async () => {
    // Read first, so that no text is shown after the event that ends its reply.
    const texts = onEvent ? await store.streaming(run) : [];
    const events = await store.events(run, seq);
    for (const { key, text } of texts) {
      const seen = shown.get(key);
      if (seen === undefined || text.length <= seen) continue;
      onEvent?.({ type: 'text', key, text: text.slice(seen) });
      shown.set(key, text.length);
    }
    for (const event of events) {
      seq = event.seq;
      if (event.type === 'ask.started' || event.type === 'ask.retried') shown.set(event.key, 0);
      if (event.type === 'ask') shown.delete(event.key);
      // To the submitter, the first worker's start is no resumption.
      if (event.type !== 'run.resumed' || seq !== queuedAt + 1) onEvent?.(event);
    }
    return events.at(-1)?.type === 'run.finished';
  };
}
