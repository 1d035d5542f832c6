import { Kysely, PostgresDialect, sql } from 'kysely';
import pRetry from 'p-retry';
import { messageOf, SurefootError } from '../core/error.js';
import { provided } from '../core/on-demand.js';
import type { Database, Queries, Tables } from './schema.js';
import { parseSecretUrl } from './secret-url.js';

const NAME = 'at SUREFOOT_DATABASE_URL';
/** A restart or a failover is waited out, so that a reply which was paid for still gets recorded. */
const OUTAGE_MS = 60_000;
/** The server ends the transaction of a frozen process after this, which frees its locks for the successor. */
const FROZEN_MS = 10_000;

/** A lost connection, a server that is starting or stopping or has no connection to spare, a deadlock. */
const PASSING = /^(E[A-Z_]{4,}$|08|57P0[1-3]|53300|25P03|40001|40P01)/;
/** The driver gives these no code. */
const PASSING_TEXT = /Connection terminated|not queryable|timeout/i;

const FAULTS: [code: RegExp, cause: string, hint: string][] = [
  [/^28/, 'refused the user or the password', 'Correct them in the variable.'],
  [/^3D000/, 'does not exist', 'Create the database, or correct its name in the variable.'],
  [/^42501/, 'may not be changed by this user', 'Make the user the owner of the database.'],
  [/^25006/, 'is read-only', 'Name the primary server in the variable.'],
  [/^53100/, 'cannot grow: the disk is full', 'Free some space, as with: surefoot prune'],
];

/** The stores of one process share a pool: an evaluation opens one for each run that it waits for. */
const pools = new Map<string, { db: Queries; users: number }>();
/** Addresses that have answered this process, and so are not wrong but away. */
const reached = new Set<string>();

export function openPostgres(address: string): Database {
  const example = 'postgres://USER:PASSWORD@HOST:5432/DATABASE';
  const { href } = parseSecretUrl('SUREFOOT_DATABASE_URL', address, ['postgres', 'postgresql'], example);
  const shared = pools.get(href) ?? { db: connect(href), users: 0 };
  pools.set(href, shared);
  shared.users++;
  let closed = false;

  async function read<T>(work: (db: Queries) => Promise<T>): Promise<T> {
    if (closed) throw new SurefootError('usage', `The store ${NAME} was used after it was closed.`);
    try {
      const result = await pRetry(() => work(shared.db), {
        // A wrong address is reported at once.
        retries: reached.has(href) ? Number.POSITIVE_INFINITY : 0,
        minTimeout: 100,
        maxTimeout: 2_000,
        maxRetryTime: OUTAGE_MS,
        shouldRetry: ({ error }) => !closed && isPassing(error),
      });
      reached.add(href);
      return result;
    } catch (error) {
      throw explain(error, reached.has(href));
    }
  }

  return {
    name: NAME,
    read,
    write: (work) =>
      read((db) =>
        db.transaction().execute(async (transaction) => {
          // Set here, because PgBouncer refuses it as a parameter of the connection.
          await sql`set local idle_in_transaction_session_timeout = ${sql.lit(FROZEN_MS)}`.execute(transaction);
          return work(transaction);
        }),
      ),
    async close() {
      if (closed) return;
      closed = true;
      if (--shared.users > 0) return;
      pools.delete(href);
      await shared.db.destroy();
    },
  };
}

function connect(connectionString: string): Queries {
  const pg = provided<typeof import('pg')>('pg');
  const pool = new pg.Pool({
    connectionString,
    application_name: 'surefoot',
    // For each process, which the server's max_connections must allow for.
    max: 8,
    keepAlive: true,
    allowExitOnIdle: true,
    connectionTimeoutMillis: 10_000,
  });
  // Unheard, a lost connection would end the process. The next query meets the fault, and is retried.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
}

function codeOf(error: unknown): string {
  return String((error as { code?: unknown }).code ?? '');
}

function isPassing(error: unknown): boolean {
  if (error instanceof SurefootError) return false;
  return codeOf(error) ? PASSING.test(codeOf(error)) : PASSING_TEXT.test(messageOf(error));
}

/** The driver's own message is left out where it may quote the address. */
function explain(error: unknown, known: boolean): unknown {
  if (error instanceof SurefootError) return error;
  const code = codeOf(error);
  const fault = FAULTS.find(([pattern]) => pattern.test(code));
  if (fault) return new SurefootError('setup', `The store ${NAME} ${fault[1]}.`, { hint: fault[2] });
  if (known && !isPassing(error)) return error;
  return new SurefootError('setup', `The store ${NAME} cannot be reached${code && ` (${code})`}.`, {
    hint: 'Check that PostgreSQL is running, and the host, port, password and sslmode in the variable.',
  });
}
