import { isUtf8 } from 'node:buffer';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { SurefootError } from '../core/error.js';
import type { Hash } from '../core/hash.js';
import type { Blobs, FileRef, Files, Snapshot, Workspace } from '../core/snapshot.js';
import { plainText } from '../core/text.js';
import { type BaseFile, loadBase } from './base.js';
import { likeOriginal } from './line-ends.js';
import { checkPath } from './paths.js';
import { isSecretFile } from './secret-files.js';
import { maskerOf, maskSecrets, standIns } from './secrets.js';

const maxTextBytes = 1_000_000;

/** Snapshots hold only what differs from the pinned base. Without a base, nothing is the user's, so nothing is masked. */
export function openWorkspace(blobs: Blobs, baseHash?: Hash): Workspace {
  const cache = new LRUCache<Hash, Buffer>({
    maxSize: 64 * 2 ** 20,
    sizeCalculation: (bytes) => 256 + bytes.length,
    fetchMethod: async (hash) => Buffer.from(await blobs.get(hash)),
  });
  const pinned = once(async () => (baseHash ? (await loadBase(blobs, baseHash)).files : new Map<string, BaseFile>()));
  const isSecret = (path: string): boolean => Boolean(baseHash) && isSecretFile(path);
  const readable = (file: BaseFile): boolean => !file.hidden && !isSecret(file.path) && !whyUnread(file);
  const secrets = new Map<string, string>();
  let heard = '';
  const shownBase = once(async () => {
    const files = [...(await pinned()).values()].filter((file) => !whyUnread(file));
    const texts = files.map(({ path, bytes }) => maskSecrets(plainText(decoded(bytes)), path, secrets));
    // A secret that was found in one file may stand in another with nothing to mark it.
    const maskKnown = maskerOf(secrets);
    const shown = files.flatMap((file, at) =>
      readable(file) ? [[file.path, maskKnown(texts[at] ?? '')] as const] : [],
    );
    return { texts: new Map(shown) as Files, maskKnown };
  });
  const baseTexts = async (): Promise<Files> => (await shownBase()).texts;

  async function mask(text: string, path = ''): Promise<string> {
    const { maskKnown } = await shownBase();
    return baseHash ? maskKnown(maskSecrets(text, path, secrets, heard)) : text;
  }

  async function own(snapshot: Snapshot): Promise<BaseFile[]> {
    const [base, files] = [await pinned(), [] as BaseFile[]];
    for (const [path, { hash, executable }] of filesOf(snapshot)) {
      const bytes = await cache.forceFetch(hash);
      files.push({ path, mode: executable ? '100755' : '100644', bytes, hidden: base.get(path)?.hidden });
    }
    return files;
  }

  async function all(snapshot: Snapshot): Promise<BaseFile[]> {
    const kept = [...(await pinned()).values()].filter(({ path }) => !Object.hasOwn(snapshot, path));
    return [...kept, ...(await own(snapshot))];
  }

  async function read(snapshot: Snapshot): Promise<Files> {
    const texts = new Map<string, string>();
    for (const { path, bytes } of (await own(snapshot)).filter(readable))
      texts.set(path, await mask(plainText(decoded(bytes)), path));
    return texts;
  }

  async function stored(snapshot: Snapshot, path: string): Promise<Buffer | null> {
    if (!Object.hasOwn(snapshot, path)) return (await pinned()).get(path)?.bytes ?? null;
    return snapshot[path] ? cache.forceFetch(snapshot[path].hash) : null;
  }

  async function restored(snapshot: Snapshot, path: string, content: string | Uint8Array): Promise<Buffer> {
    const isText = typeof content === 'string';
    let text = isText ? content : decoded(Buffer.from(content));
    if (text.includes('<secret-')) {
      await Promise.all([shownBase(), read(snapshot)]);
      text = text.replace(standIns, (name) => secrets.get(name) ?? name);
    }
    if (!isText) return Buffer.from(text, encodingOf(content));
    const [inBase, current] = [(await pinned()).get(path)?.bytes, await stored(snapshot, path)];
    const old = decoded(inBase ?? current);
    if (inBase || old !== plainText(old)) text = likeOriginal(text, old);
    // What a legacy file cannot hold makes it UTF-8, which the guard notices.
    return Buffer.from(text, current && !/[\u0100-\uffff]/.test(text) ? encodingOf(current) : 'utf8');
  }

  return {
    read,
    mask,

    hear(words) {
      heard += `${words}\n`;
    },

    async files(snapshot) {
      if (Object.keys(snapshot).length === 0) return baseTexts();
      const kept = [...(await baseTexts())].filter(([path]) => !Object.hasOwn(snapshot, path));
      return new Map([...kept, ...(await read(snapshot))].sort(byPath));
    },

    async unread(snapshot) {
      const causes = (await all(snapshot))
        .filter((file) => !file.hidden && !readable(file))
        .map((file): [string, string] => [file.path, (!isSecret(file.path) && whyUnread(file)) || 'holds secrets']);
      return new Map(causes.sort(byPath));
    },

    bytes: async (snapshot, path) => ((await pinned()).get(path)?.hidden ? null : stored(snapshot, path)),

    async refusal(path) {
      if (isSecret(path)) return `${path} is a file for secrets, which you may not write.`;
      return baseHash ? refusal(path, await pinned()) : null;
    },

    async write(snapshot, changes) {
      const next = new Map(Object.entries(snapshot));
      for (const [path, content] of changes) {
        const old = (await pinned()).get(path);
        const bytes = content === null ? null : await restored(snapshot, path, content);
        // Equal content stays an equal snapshot, however it came about.
        if (bytes === null ? !old : old?.bytes?.equals(bytes)) next.delete(path);
        else if (bytes === null) next.set(path, null);
        else {
          const problem = old ? null : pathProblem(path, []);
          if (problem) throw new SurefootError('usage', problem);
          const executable = old ? old.mode === '100755' : bytes.toString('latin1', 0, 2) === '#!';
          next.set(path, { hash: await blobs.put(bytes), executable });
        }
      }
      return Object.fromEntries([...next].sort(byPath));
    },

    async checkout(snapshot, dir, { masked = false } = {}) {
      const files = await all(snapshot);
      for (const [at, file] of masked ? files.entries() : []) {
        if (!file.bytes || file.mode === '120000' || file.bytes.includes(0)) continue;
        const encoding = encodingOf(file.bytes);
        files[at] = { ...file, bytes: Buffer.from(await mask(file.bytes.toString(encoding), file.path), encoding) };
      }
      await writeFiles(dir, files);
    },
  };
}

/** The snapshot's files, without deletions, sorted by path. */
export function filesOf(snapshot: Snapshot): [string, FileRef][] {
  return Object.entries(snapshot)
    .filter((entry): entry is [string, FileRef] => entry[1] !== null)
    .sort(byPath);
}

export function byPath([a]: readonly [string, unknown], [b]: readonly [string, unknown]): number {
  return a < b ? -1 : 1;
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

function whyUnread({ mode, bytes }: BaseFile): string | null {
  if (mode === '120000') return 'is a link';
  if (bytes?.includes(0))
    return /^(?:fffe|feff)/.test(bytes.toString('hex', 0, 2)) ? 'is not UTF-8 text' : 'is a binary';
  if (!bytes || bytes.length > maxTextBytes) return 'is larger than 1 MB';
  return isUtf8(bytes) || !/^%PDF|[^\t-\r -\xff]/.test(decoded(bytes)) ? null : 'is a binary';
}

/** Latin-1 gives each byte a character of its own, so a file in any legacy encoding is written back as it was. */
const encodingOf = (bytes: Uint8Array): BufferEncoding => (isUtf8(bytes) ? 'utf8' : 'latin1');
const decoded = (bytes: Buffer | null): string => bytes?.toString(encodingOf(bytes)) ?? '';

function refusal(path: string, base: Map<string, BaseFile>): string | null {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  if ([path, ...folders].some((one) => base.get(one)?.hidden))
    return `${path} is an ignored or untracked file of the user's, which you may not write.`;
  const old = base.get(path);
  if (old) return whyUnread(old) && `${path} ${whyUnread(old)}, so you may not change it.`;
  if (/(?:^|\/)(?:node_modules|\.?venv)\//.test(path)) return `${path} is among the installed packages. Leave them.`;
  return pathProblem(path, base.keys());
}

function pathProblem(path: string, existing: Iterable<string>): string | null {
  const checked = checkPath(path, existing);
  if ('problem' in checked) return checked.problem;
  return checked.path === path ? null : `The path "${path}" must be written "${checked.path}".`;
}

/** Links come last and make no folders, so that nothing is ever written through one. */
export async function writeFiles(dir: string, files: BaseFile[]): Promise<void> {
  // A commit from elsewhere can name any path at all.
  const inside = files.filter(({ path, bytes }) => bytes && !/(?:^|\/)(?:\.\.?|\.git|)(?:\/|$)/i.test(path));
  for (const folder of new Set([dir, ...inside.map(({ path }) => dirname(join(dir, path)))]))
    mkdirSync(folder, { recursive: true });
  for (const [index, { path, mode, bytes }] of inside.entries()) {
    if (!bytes || mode === '120000') continue;
    writeFileSync(join(dir, path), bytes, { flag: 'wx', mode: mode === '100755' ? 0o777 : 0o666 });
    // The run's lease must be renewed meanwhile.
    if (index % 500 === 499) await setImmediate();
  }
  for (const { path, mode, bytes } of inside) if (bytes && mode === '120000') symlinkSync(bytes, join(dir, path));
}
