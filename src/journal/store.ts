import type { Recorded, RunEvent, StreamedText } from '../core/events.js';
import type { RunSummary } from '../core/result.js';
import type { Blobs } from '../core/snapshot.js';

/** The right to write one run, held by a lease. */
export interface Journal {
  /** Durable once it resolves. Throws a `lease` error if another writer has taken over. */
  append(event: RunEvent): Promise<Recorded>;
  /** Batched and disposable: dropped once the reply is recorded. */
  stream(key: string, text: string): void;
  release(): Promise<void>;
}

/** JSON values that outlive runs: calibration profiles, experience, evaluation reports. The last put wins. */
export interface Records {
  put(kind: string, key: string, value: unknown): Promise<void>;
  get<T>(kind: string, key: string): Promise<T | null>;
  /** In the order of their keys. */
  list<T>(kind: string): Promise<{ key: string; value: T }[]>;
  remove(kind: string, key: string): Promise<void>;
}

export interface Pruned {
  runs: number;
  blobs: number;
}

export interface Store {
  blobs: Blobs;
  records: Records;
  /**
   * Takes the run's lease. A new id makes a run, whose first event must be `run.started`.
   * `takeOver` replaces even a live holder, for a caller who knows it to be frozen.
   */
  journal(run: string, options?: { takeOver?: boolean }): Promise<Journal>;
  events(run: string, afterSeq?: number): Promise<Recorded[]>;
  /** The text so far of each reply in flight. */
  streaming(run: string): Promise<StreamedText[]>;
  /** By id or by a unique start of one; otherwise a `usage` error. */
  summary(run: string): Promise<RunSummary>;
  /** Newest first. */
  runs(page?: { limit?: number; offset?: number }): Promise<RunSummary[]>;
  /** Removes the runs that nobody holds and whose last event is older than `before`, in milliseconds since the epoch. */
  prune(before: number, options?: { dryRun?: boolean }): Promise<Pruned>;
  close(): Promise<void>;
}
