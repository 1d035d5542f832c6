import { isUtf8 } from 'node:buffer';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { SurefootError } from '../core/error.js';
import type { Hash } from '../core/hash.js';
import type { Blobs, FileRef, Snapshot, Workspace } from '../core/snapshot.js';
import { checkPath } from './paths.js';

const CACHE_BYTES = 64 * 1024 * 1024;

interface Content {
  bytes: Buffer;
  /** Null for a binary file. */
  text: string | null;
}

export function createWorkspace(blobs: Blobs): Workspace {
  const cache = new LRUCache<Hash, Content>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ bytes, text }) => 256 + bytes.length + (text?.length ?? 0),
  });

  async function load(hash: Hash): Promise<Content> {
    const content = cache.get(hash) ?? contentOf(Buffer.from(await blobs.get(hash)));
    cache.set(hash, content);
    return content;
  }

  return {
    async read(snapshot) {
      const files = new Map<string, string>();
      for (const [path, file] of filesOf(snapshot)) {
        const { text } = await load(file.hash);
        if (text !== null) files.set(path, text);
      }
      return files;
    },

    async write(snapshot, changes) {
      const next = new Map(Object.entries(snapshot));
      for (const [path, content] of changes) {
        // The base is empty, so a deleted file needs no marker, and equal content stays an equal snapshot.
        if (content === null) next.delete(path);
        else {
          requireChecked(path);
          const bytes = Buffer.from(content);
          next.set(path, { hash: await blobs.put(bytes), executable: bytes.toString('latin1', 0, 2) === '#!' });
        }
      }
      return Object.fromEntries([...next].sort(byPath));
    },

    async checkout(snapshot, dir) {
      await mkdir(dir, { recursive: true });
      for (const [path, file] of filesOf(snapshot)) {
        requireChecked(path);
        const target = join(dir, path);
        await mkdir(dirname(target), { recursive: true });
        await writeFile(target, (await load(file.hash)).bytes, { flag: 'wx', mode: file.executable ? 0o777 : 0o666 });
      }
    },
  };
}

/** The snapshot's files, without deletions, sorted by path. */
export function filesOf(snapshot: Snapshot): [string, FileRef][] {
  return Object.entries(snapshot)
    .filter((entry): entry is [string, FileRef] => entry[1] !== null)
    .sort(byPath);
}

function byPath([a]: [string, unknown], [b]: [string, unknown]): number {
  return a < b ? -1 : 1;
}

function contentOf(bytes: Buffer): Content {
  return { bytes, text: isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : null };
}

function requireChecked(path: string): void {
  const checked = checkPath(path);
  if ('problem' in checked) throw new SurefootError('usage', checked.problem);
  if (checked.path !== path) throw new SurefootError('usage', `The path "${path}" must be written "${checked.path}".`);
}
