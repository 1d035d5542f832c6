import { isUtf8 } from 'node:buffer';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { SurefootError } from '../core/error.js';
import type { Hash } from '../core/hash.js';
import type { Base, Blobs, Files, Snapshot, Workspace } from '../core/snapshot.js';
import { plainText } from '../core/text.js';
import { type BaseFile, loadBase, type PinnedBase } from './base.js';
import { likeOriginal } from './line-ends.js';
import { checkPath } from './paths.js';
import { isSecretFile, maskSecrets, unmaskSecrets } from './secrets.js';
import { filesOf } from './workspace.js';

const maxTextBytes = 1_000_000;

/**
 * The workspace of an existing project: snapshots hold only what differs from its pinned base. Text is read with
 * plain line ends and masked credentials, and `write` restores both, so that no step has to think of either.
 */
export async function openOverlay(blobs: Blobs, manifest: Hash): Promise<Workspace & { base: Base }> {
  const pinned = await loadBase(blobs, manifest);
  let shown: Files | undefined;
  const baseFiles = (): Files => (shown ??= textsOf(pinned.files.values()));

  async function overlayFiles(snapshot: Snapshot): Promise<BaseFile[]> {
    const files: BaseFile[] = [];
    for (const [path, { hash, executable }] of filesOf(snapshot)) {
      const [bytes, hidden] = [Buffer.from(await blobs.get(hash)), pinned.files.get(path)?.hidden];
      files.push({ path, mode: executable ? '100755' : '100644', bytes, hidden });
    }
    return files;
  }
  const read = async (snapshot: Snapshot): Promise<Files> => textsOf(await overlayFiles(snapshot));

  return {
    read,
    base: {
      async files(snapshot) {
        if (Object.keys(snapshot).length === 0) return baseFiles();
        const kept = [...baseFiles()].filter(([path]) => !Object.hasOwn(snapshot, path));
        return new Map([...kept, ...(await read(snapshot))].sort(([a], [b]) => (a < b ? -1 : 1)));
      },
      refusal: async (path) => refusal(path, pinned),
    },

    async write(snapshot, changes) {
      const next = new Map(Object.entries(snapshot));
      for (const [path, content] of changes) {
        const old = pinned.files.get(path);
        const bytes = content === null ? null : bytesOf(content, old?.bytes);
        const asItWas = bytes === null ? !old : old?.bytes?.equals(bytes);
        const problem = !asItWas && refusal(path, pinned);
        if (problem) throw new SurefootError('usage', problem);
        if (asItWas) next.delete(path);
        else if (bytes === null) next.set(path, null);
        else {
          const executable = old ? old.mode === '100755' : bytes.toString('latin1', 0, 2) === '#!';
          next.set(path, { hash: await blobs.put(bytes), executable });
        }
      }
      return Object.fromEntries([...next].sort(([a], [b]) => (a < b ? -1 : 1)));
    },

    async checkout(snapshot, dir) {
      const kept = [...pinned.files.values()].filter(({ path }) => !Object.hasOwn(snapshot, path));
      await writeFiles(dir, [...kept, ...(await overlayFiles(snapshot))]);
    },
  };
}

function isText({ path, mode, bytes, hidden }: BaseFile): boolean {
  if (!bytes || hidden || mode === '120000' || isSecretFile(path)) return false;
  return bytes.length <= maxTextBytes && !bytes.includes(0) && isUtf8(bytes);
}

function textsOf(files: Iterable<BaseFile>): Files {
  return new Map([...files].filter(isText).map(({ path, bytes }) => [path, maskSecrets(plainText(String(bytes)))]));
}

function bytesOf(content: string | Uint8Array, old: Buffer | null | undefined): Buffer {
  if (typeof content !== 'string' || !old) return Buffer.from(content);
  return Buffer.from(likeOriginal(unmaskSecrets(content, String(old)), String(old)));
}

function refusal(path: string, { files }: PinnedBase): string | null {
  const old = files.get(path);
  if (isSecretFile(path)) return `${path} is a file for secrets, which you may not write.`;
  if (old) return isText(old) ? null : `${path} is a binary, a link or an ignored file, which you may not change.`;
  const checked = checkPath(path, files.keys());
  if ('problem' in checked) return checked.problem;
  if (checked.path !== path) return `The path "${path}" must be written "${checked.path}".`;
  return /(?:^|\/)(?:node_modules|\.?venv)\//.test(path)
    ? `${path} is among the installed packages. Leave them.`
    : null;
}

/** Links come last and make no folders, so that nothing is ever written through one. */
export async function writeFiles(dir: string, files: BaseFile[]): Promise<void> {
  // A commit from elsewhere can name any path at all.
  const inside = files.filter(({ path }) => !/(?:^|\/)(?:\.\.?|\.git|)(?:\/|$)/i.test(path));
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
