import type { Hash } from './hash.js';

export interface FileRef {
  hash: Hash;
  executable: boolean;
}

/** Immutable: each path's content, or null for a deletion, over the run's base (empty for a new project). */
export type Snapshot = Readonly<Record<string, FileRef | null>>;

/** Path to text. */
export type Files = ReadonlyMap<string, string>;

export interface Blobs {
  put(content: string | Uint8Array): Promise<Hash>;
  get(hash: Hash): Promise<Uint8Array>;
}

/** The existing project under every snapshot of a run. */
export interface Base {
  /** Every text file that a prompt may show, with the snapshot laid over them. */
  files(snapshot: Snapshot): Promise<Files>;
  /** Why no model may write this path, such as a secret, a binary or a link; otherwise null. */
  refusal(path: string): Promise<string | null>;
}

/** Reads and derives snapshots. Content is addressed by hash, so none of this needs recording. */
export interface Workspace {
  base?: Base;
  /** The snapshot's own text files, without the base's, sorted by path. */
  read(snapshot: Snapshot): Promise<Files>;
  /** A new snapshot with these contents; null deletes. Paths must have passed `checkPath`. */
  write(snapshot: Snapshot, changes: Iterable<readonly [string, string | Uint8Array | null]>): Promise<Snapshot>;
  /** Writes every file of the snapshot into an empty folder. */
  checkout(snapshot: Snapshot, dir: string): Promise<void>;
}

export interface Revision {
  snapshot: Snapshot;
  message: string;
  /** The title of the role that wrote it. */
  author: string;
}
