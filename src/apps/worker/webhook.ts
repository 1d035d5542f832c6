import { createHmac } from 'node:crypto';
import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import { SurefootError } from '../../core/error.js';
import { provided } from '../../core/on-demand.js';
import type { RunResult } from '../../core/result.js';
import { DAY_S, jobIdOf, prefix } from './queue.js';

export interface Webhook {
  announce(result: RunResult): Promise<void>;
  close(): Promise<void>;
}

interface Receiver {
  url: string;
  key: Buffer;
}

/** The address may hold a token, so no message repeats it. */
export function receiverOf({
  SUREFOOT_WEBHOOK_URL: url,
  SUREFOOT_WEBHOOK_SECRET: secret,
}: NodeJS.ProcessEnv): Receiver | null {
  if (!url) return null;
  if (!/^https?:\/\/[^/@]+(\/|$)/.test(url) || !URL.canParse(url)) {
    throw new SurefootError('usage', 'SUREFOOT_WEBHOOK_URL must be an http or https address without a user name.');
  }
  const key = Buffer.from(/^(?:whsec_)?([A-Za-z0-9+/]+=*)$/.exec(secret?.trim() ?? '')?.[1] ?? '', 'base64');
  if (key.length >= 24) return { url, key };
  throw new SurefootError('usage', 'A webhook needs SUREFOOT_WEBHOOK_SECRET: at least 24 bytes, in base64.', {
    hint: 'Make one with: openssl rand -base64 32',
  });
}

/** Deliveries have a queue of their own, so that a receiver that is down holds up no run. */
export function startWebhook(receiver: Receiver, connection: Redis, log: Logger): Webhook {
  const { Queue, Worker } = provided<typeof import('bullmq')>('bullmq');
  const queue = new Queue<string>('webhooks', { connection, prefix }).on('error', () => {});
  const sender = new Worker<string>('webhooks', ({ name, data }) => post(receiver, name, data), { connection, prefix })
    .on('error', () => {})
    .on('completed', (job) => log.info({ run: job.name }, 'webhook delivered'))
    .on('failed', (job, error) => log.warn({ run: job?.name, attempt: job?.attemptsMade }, error.message));
  return {
    async announce(result) {
      const body = JSON.stringify({ type: 'run.finished', timestamp: new Date().toISOString(), data: result });
      await queue.add(result.run, body, {
        jobId: jobIdOf(result.run),
        // With the back-off, about four and a half hours.
        attempts: 15,
        backoff: { type: 'exponential', delay: 1_000 },
        removeOnComplete: { age: 3600 },
        removeOnFail: { age: 7 * DAY_S },
      });
    },
    close: async () => void (await Promise.all([sender.close(), queue.close()])),
  };
}

/** Signed as the Standard Webhooks specification says, so that its libraries can verify it. */
async function post({ url, key }: Receiver, run: string, body: string): Promise<void> {
  const id = jobIdOf(run).replaceAll('.', '_');
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  const response = await fetch(url, {
    method: 'POST',
    body,
    headers: {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': `v1,${signature}`,
    },
    redirect: 'manual',
    signal: AbortSignal.timeout(15_000),
  }).catch(() => null);
  await response?.body?.cancel();
  if (!response?.ok) throw new SurefootError('transient', `The webhook got ${response?.status ?? 'no answer'}.`);
}
