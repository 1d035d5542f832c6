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

/**
 * Reads and derives the snapshots over one base. Content is addressed by hash, so none of this needs recording.
 * Text is read with plain line ends and masked credentials, and `write` restores both.
 */
export interface Workspace {
  /** Every text that a model may see: the base's, with the snapshot laid over them, sorted by path. */
  files(snapshot: Snapshot): Promise<Files>;
  /** The snapshot's own texts. */
  read(snapshot: Snapshot): Promise<Files>;
  /** The project's files that `files` lacks, each with the cause, as in "is not UTF-8 text". Private ones are not named. */
  unread(snapshot: Snapshot): Promise<ReadonlyMap<string, string>>;
  /** A file as it is stored, with nothing masked. Null if it is absent or private. */
  bytes(snapshot: Snapshot, path: string): Promise<Uint8Array | null>;
  /** Any text, such as a program's output, with the project's secrets masked. */
  mask(text: string): Promise<string>;
  /** Notes a model's own words. A password that it makes up, as for a test, is no secret, and must run as it was written. */
  hear(words: string): void;
  /** Why no model may write this path, such as a secret, a link or an ignored file; otherwise null. */
  refusal(path: string): Promise<string | null>;
  /** A new snapshot with these contents; null deletes. Paths must have passed `checkPath`. The guard judges the rest. */
  write(snapshot: Snapshot, changes: Iterable<readonly [string, string | Uint8Array | null]>): Promise<Snapshot>;
  /** Writes the whole project into an empty folder. `masked` is for a folder that a model can read. */
  checkout(snapshot: Snapshot, dir: string, options?: { masked?: boolean }): Promise<void>;
}

export interface Revision {
  snapshot: Snapshot;
  message: string;
  /** The title of the role that wrote it. */
  author: string;
}

/** Where a stretch of a file came from in the text of the reply `reply`. Offsets are UTF-16. */
export interface Origin {
  path: string;
  reply: string;
  /** In place of spans: the call whose string `argument` was put at `fileStart`, and the file that this gave. */
  call?: { id: string; argument: string; fileStart: number; file: FileRef };
  spans: { replyStart: number; fileStart: number; length: number }[];
}

export function sameFile(a: Snapshot, b: Snapshot, path: string): boolean {
  return JSON.stringify(a[path]) === JSON.stringify(b[path]);
}

export function differing(a: Snapshot, b: Snapshot): string[] {
  return Object.keys({ ...a, ...b }).filter((path) => !sameFile(a, b, path));
}
