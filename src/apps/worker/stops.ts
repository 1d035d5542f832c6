import type { Stop } from '../../core/result.js';
import type { Store } from '../../journal/store.js';

export const cancelled: Stop = { kind: 'interrupted', message: 'The run was cancelled.' };
export const handedBack: Stop = { kind: 'interrupted', message: 'Its worker is shutting down; another continues it.' };

/** Says why a run ended where no worker is left to say it. A run that has an ending keeps it. */
export async function recordStop(store: Store, run: string, stop: Stop): Promise<void> {
  if (await hasEnded(store, run)) return;
  const journal = await store.journal(run, { takeOver: true });
  try {
    if (!(await hasEnded(store, run))) await journal.append({ type: 'run.stopped', stop });
  } finally {
    await journal.release();
  }
}

async function hasEnded(store: Store, run: string): Promise<boolean> {
  const last = (await store.events(run)).at(-1);
  return (
    !last ||
    /^(?:run\.finished|change\.)/.test(last.type) ||
    (last.type === 'run.stopped' && last.stop.message !== handedBack.message)
  );
}
