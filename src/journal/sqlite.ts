import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, type SqliteDatabase, SqliteDialect } from 'kysely';
import type Libsql from 'libsql';
import pLimit from 'p-limit';
import { messageOf, SurefootError } from '../core/error.js';
import type { Database, Queries, Tables } from './schema.js';

const LOCK_WAIT_MS = 30_000;

const FAULTS: [code: RegExp, cause: string, hint: string][] = [
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, 'cannot grow: the disk is full', 'Free some space and try again.'],
  [/^SQLITE_IOERR/, 'cannot be written: the disk is full or failing', 'Free some space and try again.'],
  [
    /^(SQLITE_(READONLY|CANTOPEN|PERM)|EACCES|EPERM|EROFS|ENOTDIR|EEXIST|ENOENT|EISDIR)/,
    'cannot be written',
    'Set SUREFOOT_HOME to a folder that you can write to.',
  ],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'is damaged', 'Restore it from a backup, or move it away to start an empty one.'],
  [/^SQLITE_BUSY/, 'stays locked by another process', 'Continue or end any suspended Surefoot process.'],
];

export async function openSqlite(home: string): Promise<Database> {
  const file = resolve(join(home, 'surefoot.db'));
  const connection = await patiently(file, async () => connect(home, file));
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: withStatementCache(connection) }) });
  const oneAtATime = pLimit(1);
  let closed = false;

  function read<T>(work: (db: Queries) => Promise<T>): Promise<T> {
    return oneAtATime(() => {
      if (closed) throw new SurefootError('usage', `The store ${file} was used after it was closed.`);
      return patiently(file, () => work(db));
    });
  }

  async function transact<T>(work: (db: Queries) => Promise<T>): Promise<T> {
    // Kysely's plain `begin` would take the write lock only after the first read.
    connection.exec('begin immediate');
    try {
      const result = await work(db);
      connection.exec('commit');
      return result;
    } finally {
      if (connection.inTransaction) connection.exec('rollback');
    }
  }

  return {
    name: file,
    read,
    write: (work) => read(() => transact(work)),
    close: () =>
      oneAtATime(() => {
        if (!closed) connection.close();
        closed = true;
      }),
  };
}

function connect(home: string, file: string): Libsql.Database {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  // libsql gives no cause when it cannot open a file. Opening it ourselves to find out would drop this process's locks.
  accessSync(home, constants.W_OK);
  if (existsSync(file)) accessSync(file, constants.R_OK | constants.W_OK);
  // With an import, Node 20 would crash on a missing binary even though the error is caught.
  const Connection: typeof Libsql = createRequire(import.meta.url)('libsql');
  const connection = new Connection(file, { timeout: 0 });
  try {
    connection.exec('pragma journal_mode = wal; pragma synchronous = full; pragma foreign_keys = on');
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

/** libsql frees a statement only when it is garbage collected, so each is prepared once. */
function withStatementCache(connection: Libsql.Database): SqliteDatabase {
  const statements = new Map<string, ReturnType<SqliteDatabase['prepare']>>();
  return {
    close: () => connection.close(),
    prepare(sql) {
      const statement = statements.get(sql) ?? connection.prepare(sql);
      statements.set(sql, statement);
      return statement;
    },
  };
}

/** Waits for locks here: SQLite's own wait blocks the event loop, and with it a holder in this very process. */
async function patiently<T>(file: string, work: () => Promise<T>): Promise<T> {
  for (let waited = 0; ; ) {
    try {
      return await work();
    } catch (error) {
      const code = String((error as { code?: unknown }).code);
      if (!code.startsWith('SQLITE_BUSY') || waited > LOCK_WAIT_MS) throw explain(file, code, error);
      const pause = 1 + Math.random() * Math.min(waited, 20);
      waited += pause;
      await sleep(pause);
    }
  }
}

function explain(file: string, code: string, error: unknown): unknown {
  const fault = FAULTS.find(([pattern]) => pattern.test(code));
  if (!fault) return error;
  return new SurefootError('setup', `The store ${file} ${fault[1]} (${messageOf(error)}).`, {
    hint: fault[2],
    cause: error,
  });
}
