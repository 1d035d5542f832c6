import { chmod, mkdir, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Blobs, Snapshot } from '../core/snapshot.js';
import type { BaseFile, PinnedBase } from './base.js';
import { gitBytes } from './git.js';
import { entryAt } from './output.js';
import { inScratch } from './scratch.js';
import { writeFiles } from './workspace.js';

/** One path of a change. A side is absent where the file is added or deleted. */
export interface FileEdit {
  path: string;
  before: BaseFile | undefined;
  after: BaseFile | undefined;
}

export async function editsOf(blobs: Blobs, base: PinnedBase, snapshot: Snapshot): Promise<FileEdit[]> {
  const edits: FileEdit[] = [];
  for (const [path, file] of Object.entries(snapshot)) {
    const mode = file?.executable ? '100755' : '100644';
    const after = file && ({ path, mode, bytes: Buffer.from(await blobs.get(file.hash)) } as const);
    edits.push({ path, before: base.files.get(path), after: after ?? undefined });
  }
  return edits;
}

export function isSame(a: BaseFile | undefined, b: BaseFile | undefined): boolean {
  return a?.bytes && b?.bytes ? a.bytes.equals(b.bytes) : !a && !b;
}

/** The edits as they apply to these files, which may have changed since in other lines. `byItems` merges what lines cannot. */
export async function mergedInto(
  files: ReadonlyMap<string, BaseFile>,
  edits: FileEdit[],
  byItems?: (path: string, now: string, before: string, after: string) => string | null,
): Promise<{ edits: FileEdit[]; conflicts: string[] }> {
  const [merged, conflicts]: [FileEdit[], string[]] = [[], []];
  for (const { path, before, after } of edits) {
    const now = files.get(path);
    if (isSame(now, after)) continue;
    let bytes = isSame(now, before) ? after?.bytes : now && before && after ? await merge(now, before, after) : null;
    const text = bytes === null && byItems?.(path, `${now?.bytes}`, `${before?.bytes}`, `${after?.bytes}`);
    if (text) bytes = Buffer.from(text);
    if (bytes === null) conflicts.push(path);
    else if (!bytes || !now?.bytes?.equals(bytes))
      merged.push({ path, before: now, after: after && bytes && { ...after, mode: now?.mode ?? after.mode, bytes } });
  }
  return { edits: merged, conflicts };
}

/** Null where the two sides touch the same lines, or are no text. */
function merge(...sides: [ours: BaseFile, base: BaseFile, theirs: BaseFile]): Promise<Buffer | null> {
  return inScratch(async (dir) => {
    if (sides.some(({ bytes, mode }) => !bytes || mode === '120000')) return null;
    await writeFiles(
      dir,
      sides.map((side, at) => ({ ...side, path: String(at) })),
    );
    return gitBytes(dir, ['merge-file', '-p', '0', '1', '2']).catch(() => null);
  });
}

/** A patch that `git apply` and `patch -p1` take. Git reads its paths from the top of the work tree, hence `prefix`. */
export function patchOf(edits: FileEdit[], prefix: string): Promise<Buffer> {
  return inScratch(async (dir) => {
    await writeFiles(
      join(dir, 'a', prefix),
      edits.flatMap(({ before }) => before ?? []),
    );
    await writeFiles(
      join(dir, 'b', prefix),
      edits.flatMap(({ after }) => after ?? []),
    );
    const env = { GIT_DIR: '/dev/null', GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
    const args = ['diff', '--no-index', '--no-prefix', '--no-renames', '--binary', 'a', 'b'];
    return gitBytes(dir, args, { env, tolerate: [1] });
  });
}

/**
 * Writes the change into the live folder, unless any of its files has changed since the base was pinned: then
 * it writes nothing and returns those paths. Files that are in place already are left, so it can be run again.
 */
export async function applyEdits(dir: string, edits: FileEdit[]): Promise<string[]> {
  const conflicts: string[] = [];
  const pending: FileEdit[] = [];
  for (const edit of edits) {
    if (await holds(dir, edit.path, edit.after)) continue;
    if (await holds(dir, edit.path, edit.before)) pending.push(edit);
    else conflicts.push(edit.path);
  }
  if (conflicts.length > 0) return conflicts;
  for (const { path, after } of pending) {
    const target = join(dir, path);
    if (!after?.bytes) {
      await rm(target);
      continue;
    }
    const [draft, old] = [`${target}.surefoot-draft`, await entryAt(target)];
    await mkdir(dirname(target), { recursive: true });
    await rm(draft, { force: true });
    await writeFile(draft, after.bytes, { flag: 'wx', mode: after.mode === '100755' ? 0o777 : 0o666 });
    if (old) await chmod(draft, old.mode);
    await rename(draft, target);
  }
  return [];
}

async function holds(dir: string, path: string, file: BaseFile | undefined): Promise<boolean> {
  const target = join(dir, path);
  try {
    let folder = dirname(target);
    while (!(await entryAt(folder))) folder = dirname(folder);
    if ((await realpath(folder)) !== folder) return false;
    const entry = await entryAt(target);
    if (!entry || !file?.bytes) return !entry && !file;
    return entry.isFile() && file.bytes.equals(await readFile(target));
  } catch {
    // Such as a file where a folder should be.
    return false;
  }
}
