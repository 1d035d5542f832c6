import { SurefootError } from '../core/error.js';
import { type Hash, hashBytes } from '../core/hash.js';
import type { Blobs } from '../core/snapshot.js';
import { getJson, putJson } from '../journal/json.js';

/** Git's modes: a file, an executable file and a link. */
export type Mode = '100644' | '100755' | '120000';

export interface BaseFile {
  path: string;
  mode: Mode;
  /** Null for a file that is left out altogether: a secret, a private file, an ignored folder, or one that is too large. */
  bytes: Buffer | null;
  /** The checks see it and no model does: it is ignored, filtered, or in another repository. */
  hidden?: boolean;
}

export interface GitOrigin {
  /** Null before the first commit. */
  head: string | null;
  /** The project's folder within the work tree, with a closing slash, or empty. */
  prefix: string;
  /** The paths that differed from `head`, deleted ones included. */
  uncommitted: string[];
  /** Untracked files that are not source: those that the request names, and how many others were left out. */
  untracked?: { named: string[]; others: number };
  /** ISO 8601. Commits take this date, so that publishing a change again gives the same commit. */
  pinnedAt: string;
}

export interface PinnedBase {
  git: GitOrigin | null;
  files: Map<string, BaseFile>;
}

interface Manifest {
  git: GitOrigin | null;
  /** Each pack is its files' bytes, end to end. A size of -1 marks a file that was left out. */
  packs: { hash: Hash; files: [path: string, mode: Mode, size: number, hidden: boolean][] }[];
}

export const maxFileBytes = 20 * 2 ** 20;
const maxBaseBytes = 2 ** 29;
const maxPackBytes = 8 * 2 ** 20;

/** Counts what is being pinned, and refuses a project that is too large before all of it is in memory. */
export function sizeGuard(dir: string): (bytes: number) => void {
  let total = 0;
  return (bytes) => {
    total += bytes;
    if (total <= maxBaseBytes) return;
    throw new SurefootError('usage', `The files of ${dir} take more than the limit of 512 MiB.`, {
      hint: 'Name a folder within it with --repo, or list data and build output in .gitignore.',
    });
  };
}

/**
 * Stores the base as a few large blobs, since a blob for each of 10,000 files takes too long. Packs end at
 * paths that are chosen by their hash, so the next run on the same project shares every pack that has not changed.
 */
export async function storeBase(blobs: Blobs, git: GitOrigin | null, files: BaseFile[]): Promise<Hash> {
  const packs: Manifest['packs'] = [];
  let open: BaseFile[] = [];
  let size = 0;
  for (const [index, file] of files.toSorted((a, b) => (a.path < b.path ? -1 : 1)).entries()) {
    open.push(file);
    size += file.bytes?.length ?? 0;
    if (size < maxPackBytes && index < files.length - 1 && !hashBytes(file.path).startsWith('00')) continue;
    packs.push({
      hash: await blobs.put(Buffer.concat(open.flatMap(({ bytes }) => bytes ?? []))),
      files: open.map(({ path, mode, bytes, hidden = false }) => [path, mode, bytes?.length ?? -1, hidden]),
    });
    [open, size] = [[], 0];
  }
  return putJson(blobs, { git, packs } satisfies Manifest);
}

export async function loadBase(blobs: Blobs, hash: Hash): Promise<PinnedBase> {
  const { git, packs } = await getJson<Manifest>(blobs, hash);
  const files = new Map<string, BaseFile>();
  for (const pack of packs) {
    const content = Buffer.from(await blobs.get(pack.hash));
    let at = 0;
    for (const [path, mode, size, hidden] of pack.files) {
      files.set(path, { path, mode, hidden, bytes: size < 0 ? null : content.subarray(at, at + size) });
      at += Math.max(size, 0);
    }
  }
  return { git, files };
}
