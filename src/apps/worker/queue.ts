import type { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { SurefootError } from '../../core/error.js';
import { provide, provided } from '../../core/on-demand.js';
import { parseSecretUrl } from '../../journal/secret-url.js';
import type { Host } from '../../run/host.js';
import type { Job } from '../../run/job.js';

/** A cap on the cost of all runs that name this id, such as those of one evaluation. */
export interface Budget {
  id: string;
  maxCost: number;
}

export interface Submission {
  /** For a new run. Submitting twice with one key makes one run, whose id follows from the key. */
  key?: string;
  budget?: Budget;
}

/** What travels through Redis. Everything that a run has done is in the journal instead. */
export interface Order {
  job: Job;
  /** The number of the event with which the submitter queued the run. */
  seq: number;
  budget?: Budget;
  feedback?: string;
}

export interface Connection {
  redis: Redis;
  runs: Queue<Order>;
  close(): Promise<void>;
}

export const prefix = 'surefoot';
export const DAY_S = 24 * 3600;
/** BullMQ takes no id that looks like a number. */
export const jobIdOf = (run: string): string => `run-${run}`;
export const cancelKeyOf = (run: string): string => `${prefix}:cancel:${run}`;

/** Addresses that have answered this process, and so are not wrong but away. */
const reached = new Set<string>();

/** A wrong address fails at once. After that, a command waits through `retries` reconnections, a second apart. */
export async function connect({ env, home, signal, onEvent }: Host, retries: number | null): Promise<Connection> {
  const missing = ['SUREFOOT_QUEUE_URL', 'SUREFOOT_DATABASE_URL'].find((variable) => !env[variable]);
  if (missing) {
    throw new SurefootError('usage', `${missing} is not set, and workers need both a queue and a shared database.`, {
      hint: 'Set SUREFOOT_QUEUE_URL to a Redis and SUREFOOT_DATABASE_URL to a PostgreSQL; see docs/team.md.',
    });
  }
  const example = 'redis://:PASSWORD@HOST:6379';
  const url = parseSecretUrl('SUREFOOT_QUEUE_URL', env.SUREFOOT_QUEUE_URL ?? '', ['redis', 'rediss'], example);
  await provide('the queue', { home, signal, onProgress: onEvent });
  const { Queue } = provided<typeof import('bullmq')>('bullmq');
  const { Redis } = provided<typeof import('ioredis')>('ioredis');
  const redis = new Redis(url.href, {
    lazyConnect: true,
    maxRetriesPerRequest: retries,
    retryStrategy: (times) => Math.min(times * 200, 1_000),
  });
  // Only the code is kept: the rest may quote the address.
  let code = 'no answer';
  redis.on('error', (error: NodeJS.ErrnoException) => {
    code = error.code ?? /^[A-Z]{3,}/.exec(error.message)?.[0] ?? code;
  });
  await (reached.has(url.href) ? redis.ping() : redis.connect()).catch(() => {
    redis.disconnect();
    throw new SurefootError('setup', `The queue at SUREFOOT_QUEUE_URL cannot be reached (${code}).`, {
      hint: 'Check that Redis is running, and the host, port and password in the variable.',
    });
  });
  reached.add(url.href);
  const runs = new Queue<Order>('runs', {
    connection: redis,
    prefix,
    defaultJobOptions: {
      attempts: 3,
      backoff: { type: 'exponential', delay: 2_000 },
      removeOnComplete: { age: 3600 },
      removeOnFail: { age: 7 * DAY_S },
    },
  }).on('error', () => {});
  return { redis, runs, close: () => runs.close().finally(() => redis.disconnect()) };
}
