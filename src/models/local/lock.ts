import { mkdir } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { SurefootError } from '../../core/error.js';
import type { FetchOptions } from './fetching.js';

const staleMs = 20_000;

/** Runs `work` while no other process works in `dir`. A killed process's lock goes stale by itself. */
export async function withLock<T>(
  dir: string,
  options: FetchOptions,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { lock } = await import('proper-lockfile');
  await mkdir(dir, { recursive: true });
  const lost = new AbortController();
  const onCompromised = (cause: Error): void =>
    lost.abort(new SurefootError('setup', `Another process took over ${dir}.`, { hint: 'Run it again.', cause }));
  for (let attempt = 0; ; attempt++) {
    options.signal?.throwIfAborted();
    const release = await lock(dir, { stale: staleMs, onCompromised }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED') throw error;
    });
    if (release) {
      try {
        return await work(options.signal ? AbortSignal.any([options.signal, lost.signal]) : lost.signal);
      } finally {
        if (!lost.signal.aborted) await release();
      }
    }
    if (attempt === 0) options.onProgress?.({ type: 'notice', message: `Waiting for another process to fill ${dir}.` });
    await sleep(200);
  }
}
