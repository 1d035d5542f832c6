import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { SurefootError } from '../core/error.js';
import { clock } from './dialect.js';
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

/** The process that holds a lease. */
export interface Holder {
  host: string;
  /** Where `pid` means something: one boot of one kernel, in one process namespace. */
  space: string;
  pid: number;
  /** When the process began, which tells it from a later one with the same id. Null where the system does not say. */
  born: string | null;
}

const BOOT_ID = '/proc/sys/kernel/random/boot_id';
const hasProc = existsSync(BOOT_ID);
let self: Holder | undefined;

export function thisProcess(): Holder {
  self ??= {
    host: hostname(),
    space: hasProc ? `${readFileSync(BOOT_ID, 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}` : hostname(),
    pid: process.pid,
    born: inspect(process.pid)?.born ?? null,
  };
  return self;
}

/** `unknown` for a process that cannot be seen from here, such as one on another machine or in another container. */
export function livenessOf(holder: Holder): 'alive' | 'dead' | 'unknown' {
  if (holder.space !== thisProcess().space) return 'unknown';
  try {
    process.kill(holder.pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return 'dead';
  }
  const seen = inspect(holder.pid);
  if (!seen || holder.born === null) return 'unknown';
  // A zombie still has its id, until its parent collects it.
  return seen.born === holder.born && !/^[ZX]/.test(seen.state) ? 'alive' : 'dead';
}

function inspect(pid: number): { state: string; born: string } | undefined {
  const [state, ...born] = hasProc ? fromProc(pid) : fromPs(pid);
  return state ? { state, born: born.join(' ') } : undefined;
}

function fromProc(pid: number): string[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The command's name comes first, in brackets, and may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return [fields[0] ?? '', fields[19] ?? ''];
  } catch {
    return [];
  }
}

function fromPs(pid: number): string[] {
  const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' } } as const;
  const { status, stdout } = spawnSync('/bin/ps', ['-o', 'state=', '-o', 'lstart=', '-p', String(pid)], options);
  return status === 0 ? stdout.trim().split(/\s+/) : [];
}
