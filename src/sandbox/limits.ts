import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Exit, Limits } from './sandbox.js';

export const MiB = 1024 * 1024;

export const defaultLimits: Limits = {
  timeMs: 30_000,
  memoryBytes: 2048 * MiB,
  processes: 128,
  outputBytes: MiB,
  fileBytes: 256 * MiB,
  diskBytes: 512 * MiB,
};

/**
 * Measures a box from outside, where its programs cannot interfere. A program can pass a cap between two readings,
 * and memory that it parks in the kernel is not counted.
 */
export interface Meter {
  everyMs: number;
  /** `groups` are the process groups of the running commands. */
  load(groups: number[]): Promise<{ processes: number; memoryBytes: number }>;
  diskBytes(): Promise<number>;
}

/** The kernel enforces some caps by refusing a call, and the program then ends by itself with one of these. */
const refusals = [
  { limit: 'disk', says: /File too large|File size limit exceeded|EFBIG|No space left on device|ENOSPC/ },
  { limit: 'memory', says: /^MemoryError|(heap|process) out of memory|Array buffer allocation failed|std::bad_alloc/m },
  { limit: 'processes', says: /can't start new thread|Cannot fork|fork: (retry: )?Resource temporarily/ },
] as const;

export function refusedLimit(code: number | null, signal: string | null, stderr: string): Exit['limit'] {
  if (signal === 'SIGXFSZ') return 'disk';
  if (code === 0) return null;
  return refusals.find(({ says }) => says.test(stderr.slice(-4000)))?.limit ?? null;
}

/** What each file is charged besides its content, so that a flood of empty files counts too. */
const entryBytes = 1024;

/** Reads the box's own /proc and file systems through the root of its first process. */
export function namespaceMeter(root: () => string, mounts: string[], memoryCap: number): Meter {
  function memory(pid: string, file: string, fields: RegExp): number {
    const text = orElse('', () => readFileSync(`${root()}/proc/${pid}/${file}`, 'latin1'));
    return sum([...text.matchAll(fields)].map((match) => Number(match[1]) * 1024));
  }
  const resident = (pid: string): number => memory(pid, 'status', /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm);
  const share = (pid: string): number => memory(pid, 'smaps_rollup', /^(?:Pss|SwapPss):\s+(\d+)/gm) || resident(pid);
  function used(mount: string): number {
    const { blocks, bfree, bsize, files, ffree } = statfsSync(`${root()}${mount}`);
    return (blocks - bfree) * bsize + (files - ffree) * entryBytes;
  }
  return {
    everyMs: 50,
    async load() {
      // Processes 1 and 2 are bubblewrap's and the keeper.
      const pids = orElse([], () => readdirSync(`${root()}/proc`)).filter((name) => Number(name) > 2);
      const rough = sum(pids.map(resident));
      // Forked processes share pages. The figure that allows for it is slow, so it only confirms.
      const memoryBytes = rough > memoryCap ? sum(pids.map(share)) : rough;
      return { processes: pids.length, memoryBytes };
    },
    diskBytes: async () => sum(mounts.map((mount) => orElse(0, () => used(mount)))),
  };
}

/** For a box among the host's processes and files: its commands' groups, their descendants, and its folder. */
export function hostMeter(scratch: string): Meter {
  return {
    everyMs: 200,
    async load(groups) {
      const listing = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,pgid=,rss=']).catch(() => null);
      const rows = (listing?.stdout ?? '').split('\n').map((line) => {
        const [pid = 0, parent = 0, group = 0, kib = 0] = line.trim().split(/\s+/).map(Number);
        return { pid, parent, group, kib };
      });
      const ours = new Set(rows.filter((row) => groups.includes(row.group)));
      for (const { pid } of ours) for (const row of rows) if (row.parent === pid) ours.add(row);
      return { processes: ours.size, memoryBytes: sum([...ours].map((row) => row.kib * 1024)) };
    },
    diskBytes: () => folderBytes(scratch),
  };
}

/** The room that a copy takes, in whole pages. Links are not followed, and what vanishes meanwhile is left out. */
export async function folderBytes(dir: string, pageBytes = 4096): Promise<number> {
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => []);
  const sizes = entries.map(async (entry) => {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) return folderBytes(path, pageBytes);
    return Math.ceil(((await lstat(path).catch(() => null))?.size ?? 0) / pageBytes) * pageBytes;
  });
  return sum(await Promise.all(sizes)) + entries.length * entryBytes;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

/** A process can end between any two reads. */
export function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
