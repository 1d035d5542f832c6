import { SurefootError } from '../core/error.js';
import type { Blobs } from '../core/snapshot.js';
import { databaseBlobs } from './blobs.js';
import type { Bucket } from './bucket.js';
import { lockSchema } from './dialect.js';
import type { Database, Queries } from './schema.js';
import { upgradeRuns } from './upgrade.js';

/** A store's format is the number of these that it has had. Add to the end; never edit one that was released. */
const migrations: ((db: Queries, blobs: Blobs) => Promise<void>)[] = [createTables, upgradeRuns];
export const storeFormat = migrations.length;

/** Kysely's own migrator takes no lock on SQLite, so two first commands would both create the tables. */
export async function migrate(database: Database, bucket?: Bucket): Promise<void> {
  await database.write(async (db) => {
    await lockSchema(db);
    await db.schema
      .createTable('migrations')
      .ifNotExists()
      .addColumn('version', 'integer', (column) => column.primaryKey())
      .execute();
    const latest = await db.selectFrom('migrations').select('version').orderBy('version', 'desc').executeTakeFirst();
    const format = latest?.version ?? 0;
    if (format > storeFormat) {
      throw new SurefootError(
        'setup',
        `The store ${database.name} has format ${format}, from a newer Surefoot; this one reads up to format ${storeFormat}.`,
        { hint: 'Upgrade Surefoot, or set SUREFOOT_HOME to another folder.' },
      );
    }
    const blobs = databaseBlobs({ ...database, read: (work) => work(db), write: (work) => work(db) }, bucket);
    for (const [index, migration] of migrations.entries()) {
      if (index < format) continue;
      await migration(db, blobs);
      await db
        .insertInto('migrations')
        .values({ version: index + 1 })
        .execute();
    }
  });
}

/** Only types that SQLite and PostgreSQL both take. */
async function createTables({ schema }: Queries): Promise<void> {
  const statements = [
    schema
      .createTable('runs')
      .addColumn('id', 'text', (column) => column.notNull().primaryKey())
      .addColumn('seq', 'integer', (column) => column.notNull())
      .addColumn('status', 'text', (column) => column.notNull())
      .addColumn('started_at', 'bigint', (column) => column.notNull())
      .addColumn('updated_at', 'bigint', (column) => column.notNull())
      .addColumn('tally', 'text', (column) => column.notNull()),
    schema.createIndex('runs_by_start').on('runs').columns(['started_at', 'id']),
    schema
      .createTable('events')
      .addColumn('run', 'text', (column) => column.notNull().references('runs.id').onDelete('cascade'))
      .addColumn('seq', 'integer', (column) => column.notNull())
      .addColumn('at', 'bigint', (column) => column.notNull())
      .addColumn('version', 'integer', (column) => column.notNull())
      .addColumn('type', 'text', (column) => column.notNull())
      .addColumn('body', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('events_key', ['run', 'seq']),
    schema
      .createTable('leases')
      .addColumn('run', 'text', (column) => column.notNull().primaryKey())
      .addColumn('token', 'text', (column) => column.notNull())
      .addColumn('holder', 'text', (column) => column.notNull())
      .addColumn('expires_at', 'bigint', (column) => column.notNull()),
    schema
      .createTable('streams')
      .addColumn('run', 'text', (column) => column.notNull())
      .addColumn('seq', 'integer', (column) => column.notNull())
      .addColumn('key', 'text', (column) => column.notNull())
      .addColumn('text', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('streams_key', ['run', 'seq']),
    schema
      .createTable('blobs')
      .addColumn('hash', 'text', (column) => column.notNull().primaryKey())
      .addColumn('stored_at', 'bigint', (column) => column.notNull())
      .addColumn('content', 'bytea', (column) => column.notNull()),
    schema
      .createTable('records')
      .addColumn('kind', 'text', (column) => column.notNull())
      .addColumn('key', 'text', (column) => column.notNull())
      .addColumn('updated_at', 'bigint', (column) => column.notNull())
      .addColumn('value', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('records_key', ['kind', 'key']),
  ];
  for (const statement of statements) await statement.execute();
}
