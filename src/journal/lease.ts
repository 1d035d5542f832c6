import { SurefootError } from '../core/error.js';
import { clock } from './dialect.js';
import { type Holder, livenessOf, thisProcess } from './holder.js';
import type { Queries } from './schema.js';

const LEASE_MS = 30_000;
export const RENEW_MS = 5_000;

interface Lease {
  run: string;
  token: string;
}

/** A process that we can see holds its lease for as long as it lives, however busy it is. Time judges the others. */
export function isHeld(row: { holder: string | null; expires_at: number | null; now: number }): boolean {
  if (row.holder === null) return false;
  const liveness = livenessOf(JSON.parse(row.holder) as Holder);
  return liveness === 'unknown' ? Number(row.expires_at) > Number(row.now) : liveness === 'alive';
}

export async function takeLease(db: Queries, { run, token }: Lease, takeOver: boolean): Promise<void> {
  const claim = { token, holder: JSON.stringify(thisProcess()), expires_at: clock(db, LEASE_MS) };
  // The idle update locks and returns the present row, also where transactions run side by side.
  const present = await db
    .insertInto('leases')
    .values({ run, ...claim })
    .onConflict((conflict) => conflict.column('run').doUpdateSet({ run }))
    .returning(['token', 'holder', 'expires_at', clock(db).as('now')])
    .executeTakeFirstOrThrow();
  if (present.token !== token && !takeOver && isHeld(present)) {
    const { pid, host } = JSON.parse(present.holder) as Holder;
    throw new SurefootError('lease', `Run ${run} is in use by process ${pid} on ${host}.`, {
      hint: 'Wait for that process to finish, or stop it first.',
    });
  }
  await db.updateTable('leases').set(claim).where('run', '=', run).execute();
}

/** The fence. It comes first in each of a writer's transactions, and locks the lease until that one ends. */
export async function renewLease(db: Queries, { run, token }: Lease): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable('leases')
    .set({ expires_at: clock(db, LEASE_MS) })
    .where('run', '=', run)
    .where('token', '=', token)
    .executeTakeFirstOrThrow();
  if (numUpdatedRows === 0n) {
    throw new SurefootError('lease', `This process no longer holds run ${run}.`, {
      hint: `See what became of it with: surefoot show ${run}`,
    });
  }
}

export async function dropLease(db: Queries, { run, token }: Lease): Promise<void> {
  await db.deleteFrom('leases').where('run', '=', run).where('token', '=', token).execute();
}

export async function isRunHeld(db: Queries, run: string): Promise<boolean> {
  const lease = await db
    .selectFrom('leases')
    .select(['holder', 'expires_at', clock(db).as('now')])
    .where('run', '=', run)
    .executeTakeFirst();
  return lease !== undefined && isHeld(lease);
}
