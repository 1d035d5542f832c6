import { createHash } from 'node:crypto';

/** Lower-case hex SHA-256. */
export type Hash = string;

export function hashBytes(content: string | Uint8Array): Hash {
  return createHash('sha256').update(content).digest('hex');
}

/** Hashes a JSON value, whatever the order of its keys. */
export function hashValue(value: unknown): Hash {
  return hashBytes(JSON.stringify(value, sortKeys));
}

function sortKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** An effect's seed follows from the run's seed and the effect's key. It fits every provider's 31 bits. */
export function seedFor(runSeed: number, key: string): number {
  return Number.parseInt(hashBytes(`${runSeed}:${key}`).slice(0, 8), 16) >>> 1;
}
