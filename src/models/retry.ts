import { setTimeout as sleep } from 'node:timers/promises';
import { isError, SurefootError } from '../core/error.js';

const longestBackOffMs = 60_000;
const longestWaitMs = 10 * 60_000;
const resumeHint = 'Nothing is lost: resume the run when the provider is back.';

interface RetryOptions {
  signal: AbortSignal;
  onRetry(message: string, waitMs: number): void | Promise<void>;
  /** In all, the first included. */
  attempts?: number;
  baseMs?: number;
}

/** Tries again after `transient` errors. Giving up is a `provider` error, so that nothing further out retries too. */
export async function withRetries<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { signal, attempts = 7, baseMs = 1000 } = options;
  for (let tried = 1; ; tried++) {
    signal.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (!isError(error, 'transient')) throw error;
      if (tried >= attempts) throw giveUp(error, `Gave up after ${tried} ${tried === 1 ? 'try' : 'tries'}.`);
      // The jitter keeps parallel samples from coming back at the same moment.
      const backOff = Math.min(baseMs * 2 ** (tried - 1), longestBackOffMs) * (0.75 + Math.random() / 4);
      const waitMs = Math.ceil(Math.max(error.retryAfterMs ?? 0, backOff));
      if (waitMs > longestWaitMs) throw giveUp(error, `It asks for a wait of ${Math.ceil(waitMs / 60_000)} minutes.`);
      await options.onRetry(error.message, waitMs);
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

function giveUp(error: SurefootError, why: string): SurefootError {
  return new SurefootError('provider', `${error.message} ${why}`, { hint: error.hint ?? resumeHint, cause: error });
}
