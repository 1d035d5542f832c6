import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { provide, provided } from '../../core/on-demand.js';
import { type HostOptions, hostOf, withStore } from '../../run/host.js';
import { openSandbox } from '../../sandbox/open.js';
import { loadSettings } from '../../settings/settings.js';
import { serveHealth } from './health.js';
import { createLog } from './log.js';
import { createMetrics } from './metrics.js';
import { processJob } from './process.js';
import { connect, type Order, prefix } from './queue.js';
import { createTurns } from './turns.js';
import { receiverOf, startWebhook } from './webhook.js';
import { parseWorkerFlags, type WorkerFlags } from './worker-flags.js';

/** Within the 30 s that a container is usually given. After it, the runs come back as stalled. */
const SHUTDOWN_MS = 20_000;

/** Takes runs from the queue until the signal, then hands back those that it has. */
export async function runWorker(flags: WorkerFlags, options: HostOptions, logs: Writable): Promise<void> {
  const host = hostOf(options);
  const { address, port, concurrency, given, ...policy } = parseWorkerFlags(flags, host.cwd);
  await provide('the worker', host);
  const log = createLog(logs, host.env);
  const settings = await loadSettings(given, { ...host, onEvent: ({ message }) => log.warn(message) });
  const receiver = receiverOf(host.env);
  const { redis, runs, close } = await connect(host, null);

  await withStore(host, async (store) => {
    await openSandbox(settings.sandbox);
    const metrics = createMetrics(runs, () => redis.status === 'ready');
    const server = await serveHealth(address, port, metrics.registry, {
      queue: () => (redis.status === 'ready' ? redis.ping() : Promise.reject()),
      database: () => store.runs({ limit: 1 }),
      accepting: async () => host.signal.throwIfAborted(),
    });
    const webhook = receiver && startWebhook(receiver, redis, log);
    const shift = { ...policy, store, redis, host, settings, log, metrics, webhook, inTurn: createTurns() };
    const { Worker } = provided<typeof import('bullmq')>('bullmq');
    const worker = new Worker<Order>('runs', (job, token = '') => processJob(job, token, shift), {
      connection: redis,
      prefix,
      concurrency,
      lockDuration: policy.stallMs,
      stalledInterval: Math.ceil(policy.stallMs / 2),
      // processJob fails the job first, since it can write the reason in the journal.
      maxStalledCount: 2 * policy.maxStalls + 1,
    })
      .on('error', (error) => log.warn({ reason: error.message }, 'queue error'))
      .on('failed', (job, error) => log.error({ run: job?.data.job.run, reason: error.message }, 'attempt failed'))
      .on('stalled', (job) => {
        metrics.stalls.inc();
        log.warn({ job }, 'job stalled');
      });
    if (settings.sandbox === 'none') log.warn('the sandbox is off: a submitter can run any code as this user');
    log.info({ port: (server.address() as AddressInfo).port, concurrency }, 'worker ready');

    if (!host.signal.aborted) await once(host.signal, 'abort');
    log.info('worker stopping');
    await Promise.race([worker.close().then(webhook?.close), sleep(SHUTDOWN_MS, undefined, { ref: false })]);
    server.close().closeAllConnections();
  }).finally(close);
}
