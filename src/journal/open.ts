import { type Installing, provide } from '../core/on-demand.js';
import { databaseBlobs } from './blobs.js';
import type { Bucket } from './bucket.js';
import { readEvents } from './events.js';
import { openJournal } from './journal.js';
import { migrate } from './migrations.js';
import { prune } from './prune.js';
import { databaseRecords } from './records.js';
import { findRun, listRuns } from './runs.js';
import type { Database } from './schema.js';
import { openSqlite } from './sqlite.js';
import type { Journal, Store } from './store.js';
import { readText } from './streams.js';

/**
 * Opens the store in the folder `home`, making both if need be, or the team's store where `env` names one.
 * Any number of processes may have it open.
 */
export async function openStore({ env = {}, ...where }: Installing & { env?: NodeJS.ProcessEnv }): Promise<Store> {
  const { SUREFOOT_DATABASE_URL: databaseUrl, SUREFOOT_BLOB_URL: blobUrl } = env;
  if (blobUrl) await provide('S3 storage', where);
  if (databaseUrl) await provide('PostgreSQL', where);
  const bucket = blobUrl ? await (await import('./bucket.js')).openBucket(blobUrl, env) : undefined;
  const database = databaseUrl
    ? (await import('./postgres.js')).openPostgres(databaseUrl)
    : await openSqlite(where.home);
  try {
    await migrate(database, bucket);
  } catch (error) {
    await database.close();
    throw error;
  }
  return storeOver(database, bucket);
}

function storeOver(database: Database, bucket?: Bucket): Store {
  const held = new Set<Journal>();
  const blobs = databaseBlobs(database, bucket);
  return {
    blobs,
    records: databaseRecords(database),
    async journal(run, { takeOver = false } = {}) {
      const journal = await openJournal(database, run, takeOver);
      held.add(journal);
      return { ...journal, release: () => journal.release().finally(() => held.delete(journal)) };
    },
    events: (run, afterSeq = 0) => database.read((db) => readEvents(db, run, afterSeq)),
    streaming: (run) => database.read((db) => readText(db, run)),
    summary: (run) => database.read((db) => findRun(db, run)),
    runs: (page = {}) => database.read((db) => listRuns(db, page)),
    prune: (before, { dryRun = false } = {}) => prune({ database, blobs, bucket }, before, dryRun),
    async close() {
      // A lease that cannot be given back, as on a full disk, is free once this process ends.
      await Promise.allSettled([...held].map((journal) => journal.release()));
      await database.close();
    },
  };
}
