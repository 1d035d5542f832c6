import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { isError } from '../core/error.js';
import type { Recorded } from '../core/events.js';
import { insertEvent, readEvents } from './events.js';
import { dropLease, RENEW_MS, renewLease, takeLease } from './lease.js';
import { checkRunId } from './runs.js';
import type { Database, Queries } from './schema.js';
import type { Journal } from './store.js';
import { dropText, endedBy, insertText } from './streams.js';

const BATCH_MS = 200;

export async function openJournal(database: Database, run: string, takeOver: boolean): Promise<Journal> {
  checkRunId(run);
  const lease = { run, token: randomUUID() };
  await database.write(async (db) => {
    await takeLease(db, lease, takeOver);
    await dropText(db, run);
  });
  const inOrder = pLimit(1);
  const unwritten = new Map<string, string>();
  let batches = 0;
  let batchTimer: NodeJS.Timeout | undefined;
  let released: Promise<void> | undefined;

  function fenced<T>(work: (db: Queries) => Promise<T>): Promise<T> {
    return inOrder(() =>
      database.write(async (db) => {
        await renewLease(db, lease);
        return work(db);
      }),
    );
  }

  /** Also renews the lease. A failure here loses nothing of worth, and the next append reports its cause. */
  function flush(): void {
    clearTimeout(batchTimer);
    batchTimer = undefined;
    const batch = [...unwritten];
    unwritten.clear();
    fenced(async (db) => {
      for (const [key, text] of batch) await insertText(db, run, ++batches, key, text);
    }).catch((error: unknown) => {
      if (isError(error, 'lease')) clearInterval(renewal);
    });
  }
  const renewal = setInterval(flush, RENEW_MS).unref();

  async function release(): Promise<void> {
    clearInterval(renewal);
    clearTimeout(batchTimer);
    // A lease that cannot be dropped, as on a full disk, expires. That must not hide how the run ended.
    await fenced(async (db) => {
      await dropText(db, run);
      await dropLease(db, lease);
    }).catch(() => undefined);
  }

  return {
    async append(event) {
      const body = JSON.stringify(event);
      const ended = endedBy(event);
      if (ended?.key !== undefined) unwritten.delete(ended.key);
      else if (ended) unwritten.clear();
      let tried: Recorded | undefined;
      return fenced(async (db) => {
        // A connection that is lost during a commit leaves it open whether the event was stored.
        if (tried && (await readEvents(db, run, tried.seq - 1)).length > 0) return tried;
        if (ended) await dropText(db, run, ended.key);
        tried = await insertEvent(db, run, body);
        return tried;
      });
    },
    stream(key, text) {
      if (released || text === '') return;
      unwritten.set(key, (unwritten.get(key) ?? '') + text);
      batchTimer ??= setTimeout(flush, BATCH_MS).unref();
    },
    release() {
      released ??= release();
      return released;
    },
  };
}
