import { SurefootError } from '../core/error.js';
import type { Recorded, RunEvent } from '../core/events.js';
import { foldEvent, type Tally } from './fold.js';
import type { Queries } from './schema.js';

/** Raise it when an event changes shape, and add a migration that rewrites the older ones. */
const EVENT_VERSION = 2;

/** Adds the event, given as JSON, and brings the run list up to date with it. */
export async function insertEvent(db: Queries, run: string, body: string): Promise<Recorded> {
  const before = await db.selectFrom('runs').select(['seq', 'tally']).where('id', '=', run).executeTakeFirst();
  const event: Recorded = { ...(JSON.parse(body) as RunEvent), seq: (before?.seq ?? 0) + 1, at: Date.now() };
  const { seq, at, type } = event;
  const tally = foldEvent(run, before && (JSON.parse(before.tally) as Tally), event);
  const row = { seq, status: tally.summary.status, updated_at: at, tally: JSON.stringify(tally) };
  if (before) await db.updateTable('runs').set(row).where('id', '=', run).execute();
  else
    await db
      .insertInto('runs')
      .values({ id: run, started_at: at, ...row })
      .execute();
  await db.insertInto('events').values({ run, seq, at, version: EVENT_VERSION, type, body }).execute();
  return event;
}

export async function readEvents(db: Queries, run: string, afterSeq: number): Promise<Recorded[]> {
  const rows = await db
    .selectFrom('events')
    .select(['seq', 'at', 'version', 'body'])
    .where('run', '=', run)
    .where('seq', '>', afterSeq)
    .orderBy('seq')
    .execute();
  return rows.map(({ seq, at, version, body }) => {
    if (version > EVENT_VERSION) {
      throw new SurefootError(
        'setup',
        `Run ${run} has events of version ${version}, from a newer Surefoot; this one reads up to version ${EVENT_VERSION}.`,
        { hint: 'Upgrade Surefoot.' },
      );
    }
    return { ...(JSON.parse(body) as RunEvent), seq, at: Number(at) };
  });
}
