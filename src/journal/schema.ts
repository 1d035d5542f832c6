import type { Kysely } from 'kysely';
import { SurefootError } from '../core/error.js';
import { lockSchema } from './dialect.js';

/** Times are milliseconds since the epoch. Free text is always inside JSON: libsql cuts a string at a NUL, and PostgreSQL refuses one. */
export interface Tables {
  migrations: { version: number };
  /** `tally` is the fold of the run's events up to `seq`. */
  runs: { id: string; seq: number; status: string; started_at: number; updated_at: number; tally: string };
  events: { run: string; seq: number; at: number; version: number; type: string; body: string };
  leases: { run: string; token: string; holder: string; expires_at: number };
  streams: { run: string; seq: number; key: string; text: string };
  /** `stored_at` is the latest put, so that pruning can spare a blob whose event is not yet written. */
  blobs: { hash: string; stored_at: number; content: Uint8Array };
  records: { kind: string; key: string; updated_at: number; value: string };
}

export type Queries = Kysely<Tables>;

/** All that the store needs of a database. Work may be run again, so it must have no other effects. */
export interface Database {
  /** For messages. */
  name: string;
  read<T>(work: (db: Queries) => Promise<T>): Promise<T>;
  /** One transaction, durable once it resolves. */
  write<T>(work: (db: Queries) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** A store's format is the number of these that it has had. Add to the end; never edit one that was released. */
const migrations: ((db: Queries) => Promise<void>)[] = [createTables];
export const storeFormat = migrations.length;

/** Kysely's own migrator takes no lock on SQLite, so two first commands would both create the tables. */
export async function migrate(database: Database): Promise<void> {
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
    for (const [index, migration] of migrations.entries()) {
      if (index < format) continue;
      await migration(db);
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
