import type { SSEStreamingApi } from 'hono/streaming';
import type { Store } from '../../journal/store.js';
import { readUpdates } from './read.js';

const pollMs = 200;
const heartbeatMs = 15_000;

/**
 * Sends a run's events after `seq`, until it has finished or the client has gone. It reads the store, so it
 * makes no difference which process works on the run. Only journal events have ids: the rest is sent afresh.
 */
export async function follow(store: Store, run: string, seq: number, stream: SSEStreamingApi): Promise<void> {
  const last = new Map<string, string>();
  const sendIfChanged = async (event: string, value: unknown): Promise<void> => {
    const data = JSON.stringify(value);
    if (last.get(event) !== data) await stream.writeSSE({ event, data });
    last.set(event, data);
  };
  let after = seq;
  for (let waited = 0; !stream.aborted; waited += pollMs) {
    const { summary, texts, events } = await readUpdates(store, await store.summary(run), after);
    for (const event of events) {
      await stream.writeSSE({ event: 'journal', id: String(event.seq), data: JSON.stringify(event) });
      after = event.seq;
    }
    await sendIfChanged('text', texts);
    await sendIfChanged('summary', summary);
    if (summary.status === 'finished') return;
    if (waited % heartbeatMs === 0) await stream.write(':\n\n');
    await stream.sleep(pollMs);
  }
}
