import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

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
