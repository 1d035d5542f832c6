import { constants, type Stats } from 'node:fs';
import { access, lstat, readdir, readFile, stat, statfs } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { messageOf, SurefootError } from '../core/error.js';
import { hashBytes } from '../core/hash.js';
import type { Snapshot } from '../core/snapshot.js';
import { filesOf } from './workspace.js';

/** File managers drop these into any folder that a person looks at. */
const CLUTTER = new Set(['.DS_Store', 'Thumbs.db', 'desktop.ini']);
/** /proc and /sys, which tell root that it may write but take no files. */
const KERNEL_FILE_SYSTEMS = new Set([0x9fa0, 0x62656572]);

/** Refuses a place that a project could not be delivered to. It creates nothing. */
export async function checkOutput(dir: string): Promise<void> {
  const path = resolve(dir);
  const problem = await problemWith(path).catch((error: unknown) => `cannot be written (${messageOf(error)})`);
  if (!problem) return;
  throw new SurefootError('usage', `The output folder ${path} ${problem}.`, {
    hint: 'Name a new or empty folder with --out.',
  });
}

async function problemWith(dir: string): Promise<string | undefined> {
  const entry = await entryAt(dir);
  if (entry?.isSymbolicLink()) return 'is a link';
  if (entry && !entry.isDirectory()) return 'is a file';
  if (entry && (await readdir(dir)).some((name) => !CLUTTER.has(name))) return 'already holds files';
  let nearest = dir;
  while (!(await entryAt(nearest)) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  if (!(await stat(nearest)).isDirectory()) return `cannot be made: ${nearest} is a file`;
  await access(nearest, constants.W_OK | constants.X_OK);
  return KERNEL_FILE_SYSTEMS.has((await statfs(nearest)).type) ? 'cannot be written' : undefined;
}

interface Survey {
  /** The snapshot's files that are in place already. */
  present: Set<string>;
  /** Paths that the snapshot needs, and that hold something else. */
  changed: string[];
  /** Paths that the snapshot does not have. */
  extra: string[];
}

/** Compares a folder with the snapshot that belongs in it, following no link. */
export async function survey(dir: string, snapshot: Snapshot): Promise<Survey> {
  const files = new Map(filesOf(snapshot));
  const folders = new Set([...files.keys()].flatMap(foldersAbove));
  const found: Survey = { present: new Set(), changed: [], extra: [] };

  async function visit(prefix: string): Promise<void> {
    for (const entry of await readdir(join(dir, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      const file = files.get(path);
      if (folders.has(path) && entry.isDirectory()) await visit(`${path}/`);
      else if (file && entry.isFile() && hashBytes(await readFile(join(dir, path))) === file.hash) {
        found.present.add(path);
      } else if (file || folders.has(path)) found.changed.push(path);
      else if (!CLUTTER.has(entry.name)) found.extra.push(path);
    }
  }
  await visit('');
  return found;
}

function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** What is at a path, without following a link there. */
export async function entryAt(path: string): Promise<Stats | undefined> {
  try {
    return await lstat(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
