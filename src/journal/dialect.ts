import { type Kysely, PostgresIntrospector, type RawBuilder, sql } from 'kysely';

// The two places where SQLite and PostgreSQL need different SQL.

const isPostgres = <Tables>(db: Kysely<Tables>): boolean => db.introspection instanceof PostgresIntrospector;

/** Milliseconds since the epoch by the database's clock, on which all of its clients agree. */
export function clock<Tables>(db: Kysely<Tables>, plusMs = 0): RawBuilder<number> {
  if (!isPostgres(db)) return sql.val(Date.now() + plusMs);
  return sql<number>`(extract(epoch from clock_timestamp()) * 1000)::bigint + ${plusMs}`;
}

/** Until the transaction ends. In SQLite, any write already excludes all others. */
export async function lockSchema<Tables>(db: Kysely<Tables>): Promise<void> {
  if (isPostgres(db)) await sql`select pg_advisory_xact_lock(hashtext('surefoot migrations'))`.execute(db);
}
