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

/** Measures a box from outside, where its programs cannot interfere. */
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
