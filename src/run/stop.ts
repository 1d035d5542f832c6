import { SurefootError } from '../core/error.js';
import type { Store } from '../journal/store.js';

const pollMs = 500;

/** Asks whichever process holds the run to stop it, resumably. */
export async function requestStop(store: Store, run: string): Promise<void> {
  await store.records.put('stop', run, (await store.events(run)).length);
}

/** A request names the last event that its sender saw, so one from before a resume stops nothing after it. */
export function watchForStop(store: Store, run: string, resumedAfter: number): { signal: AbortSignal; close(): void } {
  const asked = new AbortController();
  const timer = setInterval(async () => {
    // If the store is failing, the run's next append says so.
    const seq = await store.records.get<number>('stop', run).catch(() => null);
    if (seq !== null && seq > resumedAfter) asked.abort(new SurefootError('interrupted', 'Stopped on request.'));
  }, pollMs).unref();
  return { signal: asked.signal, close: () => clearInterval(timer) };
}
