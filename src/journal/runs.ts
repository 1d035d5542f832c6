import { randomInt } from 'node:crypto';
import { SurefootError } from '../core/error.js';
import type { RunSummary } from '../core/result.js';
import { clock } from './dialect.js';
import type { Tally } from './fold.js';
import { isHeld } from './lease.js';
import type { Queries } from './schema.js';

const CANDIDATES_NAMED = 5;

export async function listRuns(db: Queries, page: { limit?: number; offset?: number }): Promise<RunSummary[]> {
  const { limit = Number.MAX_SAFE_INTEGER, offset = 0 } = page;
  if (![limit, offset].every((count) => Number.isSafeInteger(count) && count >= 0)) {
    throw new SurefootError('usage', 'The limit and offset of a run list must be whole numbers, 0 or more.');
  }
  return summaries(db, { limit, offset });
}

export async function findRun(db: Queries, start: string): Promise<RunSummary> {
  checkRunId(start);
  const [exact] = await summaries(db, { limit: 1, offset: 0, id: start });
  if (exact) return exact;
  const [first, ...others] = await summaries(db, { limit: CANDIDATES_NAMED, offset: 0, start });
  if (!first)
    throw new SurefootError('usage', `There is no run "${start}".`, { hint: 'List them with: surefoot runs' });
  if (others.length === 0) return first;
  const ids = [first, ...others].map(({ run }) => run).join(', ');
  throw new SurefootError('usage', `Several runs start with "${start}", such as ${ids}.`, {
    hint: 'Give more of the id.',
  });
}

/** One query, so that a run which finishes meanwhile is never seen unfinished and without its lease. */
async function summaries(
  db: Queries,
  { limit, offset, id, start }: { limit: number; offset: number; id?: string; start?: string },
): Promise<RunSummary[]> {
  let query = db
    .selectFrom('runs')
    .leftJoin('leases', 'leases.run', 'runs.id')
    .select(['tally', 'holder', 'expires_at', clock(db).as('now')]);
  if (id) query = query.where('id', '=', id);
  if (start) query = query.where((eb) => eb(eb.fn('substr', ['id', eb.lit(1), eb.lit(start.length)]), '=', start));
  const rows = await query.orderBy('started_at', 'desc').orderBy('id', 'desc').limit(limit).offset(offset).execute();
  return rows.map(({ tally, ...lease }) => {
    const { summary } = JSON.parse(tally) as Tally;
    if (summary.status !== 'running') return summary;
    return isHeld(lease) ? summary : crashed(summary);
  });
}

function crashed(summary: RunSummary): RunSummary {
  const hint = `Continue it with: surefoot resume ${summary.run}`;
  return {
    ...summary,
    status: 'stopped',
    stop: { kind: 'crashed', message: 'Its process ended before the run did.', hint },
  };
}

/** No vowels, so no words; nothing that is mistaken for 0 or 1. */
const LETTERS = 'bcdfghjkmnpqrstvwxz';
const SYMBOLS = `${LETTERS}23456789`;

/** Ten characters, about 47 bits. The first is a letter, so that nothing reads the id as a number. */
export function newRunId(): string {
  return pick(LETTERS) + Array.from({ length: 9 }, () => pick(SYMBOLS)).join('');
}

function pick(symbols: string): string {
  return symbols.charAt(randomInt(symbols.length));
}

/** A caller may choose its own ids. They end up in paths and commands, so they are kept plain. */
export function checkRunId(run: string): void {
  if (/^\w[\w.-]{0,127}$/.test(run)) return;
  throw new SurefootError('usage', `${JSON.stringify(run.slice(0, 200))} is not a run id.`, {
    hint: 'An id has up to 128 letters, digits, dots, dashes and underscores. List the runs with: surefoot runs',
  });
}
