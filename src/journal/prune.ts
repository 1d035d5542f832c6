import pLimit from 'p-limit';
import type { Hash } from '../core/hash.js';
import type { Blobs } from '../core/snapshot.js';
import type { Bucket } from './bucket.js';
import { clock } from './dialect.js';
import { isHeld, isRunHeld } from './lease.js';
import type { Database } from './schema.js';
import type { Pruned } from './store.js';

/** A run puts every blob that it uses, but perhaps before its first event: a job may wait in the queue. */
const GRACE_MS = 24 * 3_600_000;

interface Parts {
  database: Database;
  blobs: Blobs;
  bucket?: Bucket;
}

/** Removes the runs whose last event is older than `before`, and the blobs that only they used. */
export async function prune(parts: Parts, before: number, dryRun: boolean): Promise<Pruned> {
  const { database } = parts;
  const early = await database.read((db) =>
    db
      .selectFrom('runs')
      .leftJoin('leases', 'leases.run', 'runs.id')
      .select(['id', 'updated_at', 'holder', 'expires_at', clock(db).as('now')])
      .where('started_at', '<', before)
      .execute(),
  );
  const pruned = { runs: 0, blobs: 0 };
  const kept: string[] = [];
  for (const run of early) {
    const old = Number(run.updated_at) < before && !isHeld(run);
    if (old && (dryRun || (await removeRun(database, run.id, before)))) pruned.runs++;
    else kept.push(run.id);
  }

  // Runs that began later have put their blobs later, so only the early ones can need an old blob.
  const horizon = before - GRACE_MS;
  const used = await reachable(parts, kept);
  const stale = await database.read((db) =>
    db.selectFrom('blobs').select('hash').where('stored_at', '<', horizon).execute(),
  );
  const unused = stale.map(({ hash }) => hash).filter((hash) => !used.has(hash));
  const removed = await pLimit(4).map(unused, (hash) => dryRun || removeBlob(parts, hash, horizon));
  return { ...pruned, blobs: removed.filter(Boolean).length };
}

function removeRun(database: Database, run: string, before: number): Promise<boolean> {
  return database.write(async (db) => {
    // The run may have been resumed meanwhile.
    if (await isRunHeld(db, run)) return false;
    const gone = await db.deleteFrom('runs').where('id', '=', run).where('updated_at', '<', before).executeTakeFirst();
    if (gone.numDeletedRows === 0n) return false;
    await db.deleteFrom('leases').where('run', '=', run).execute();
    await db.deleteFrom('streams').where('run', '=', run).execute();
    // A key may bring the id back, and a request to stop the old run must not stop the new one.
    await db.deleteFrom('records').where('key', '=', JSON.stringify(run)).execute();
    return true;
  });
}

/** The object goes while its row is locked, so a put of the same content waits and then stores it anew. */
function removeBlob({ database, bucket }: Parts, hash: Hash, horizon: number): Promise<boolean> {
  return database.write(async (db) => {
    let stale = db.deleteFrom('blobs').where('hash', '=', hash).where('stored_at', '<', horizon);
    // Without the bucket at hand, its objects would be left behind for good.
    if (!bucket) stale = stale.where((eb) => eb(eb.fn('length', ['content']), '>', 0));
    if ((await stale.executeTakeFirst()).numDeletedRows === 0n) return false;
    await bucket?.remove(hash);
    return true;
  });
}

/** Whatever looks like a hash in these runs' events or in a record, and in the blobs that those name in turn. */
async function reachable({ database, blobs }: Parts, runs: string[]): Promise<Set<Hash>> {
  const found = new Set<Hash>();
  const scan = (text: string): void => {
    for (const [hash] of text.matchAll(/\b[0-9a-f]{64}\b/g)) found.add(hash);
  };
  for (const { value } of await database.read((db) => db.selectFrom('records').select('value').execute())) scan(value);
  for (const run of runs) {
    const events = await database.read((db) => db.selectFrom('events').select('body').where('run', '=', run).execute());
    for (const { body } of events) scan(body);
  }
  // A set also visits what is added on the way.
  for (const hash of found) {
    const row = await database.read((db) =>
      db.selectFrom('blobs').select('hash').where('hash', '=', hash).executeTakeFirst(),
    );
    if (row) scan(Buffer.from(await blobs.get(hash)).toString('latin1'));
  }
  return found;
}
