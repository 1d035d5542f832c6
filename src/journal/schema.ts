import type { Kysely } from 'kysely';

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
