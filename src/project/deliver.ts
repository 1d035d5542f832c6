import { link, mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { messageOf, SurefootError } from '../core/error.js';
import { hashValue } from '../core/hash.js';
import type { Revision, Workspace } from '../core/snapshot.js';
import { buildHistory } from './history.js';
import { entryAt, survey } from './output.js';
import { filesOf } from './workspace.js';

interface Delivery {
  dir: string;
  run: string;
  workspace: Workspace;
  revisions: Revision[];
}

/** Inside .git: says which delivery made this repository. */
const RECEIPT = 'surefoot-delivery';

/**
 * Makes `dir` a project whose files are the last revision. Everything is built in a staging folder and moved in whole,
 * .git last, so that after a kill at any moment the same call finishes the job.
 */
export async function deliver(delivery: Delivery): Promise<{ git: boolean }> {
  const dir = resolve(delivery.dir);
  try {
    const entry = await entryAt(dir);
    if (entry && !entry.isDirectory()) throw obstructed(delivery, `${dir} is a file or a link`);
    await mkdir(dir, { recursive: true });
    // Inside `dir`, because its parent may be read-only or on another file system.
    const staging = `.surefoot-${hashValue(delivery.run).slice(0, 12)}`;
    const clear = (): Promise<void> => rm(join(dir, staging), { recursive: true, force: true, maxRetries: 5 });
    await clear();
    try {
      return await publish({ ...delivery, dir }, staging);
    } finally {
      await clear();
    }
  } catch (cause) {
    if (cause instanceof SurefootError) throw cause;
    throw new SurefootError('setup', `The project could not be written to ${dir}: ${messageOf(cause)}`, {
      hint: `Check the folder's permissions and free space, then run: surefoot resume ${delivery.run}`,
      cause,
    });
  }
}

async function publish(delivery: Delivery, staging: string): Promise<{ git: boolean }> {
  const { dir, run, workspace, revisions } = delivery;
  const snapshot = revisions.at(-1)?.snapshot ?? {};
  const receipt = `${run} ${hashValue(filesOf(snapshot))}\n`;
  const delivered = (await readFile(join(dir, '.git', RECEIPT), 'utf8').catch(() => '')) === receipt;

  await mkdir(join(dir, staging));
  // A fresh name, since a git that outlived a killed delivery may still be writing under the old one.
  const scratch = await mkdtemp(join(dir, staging, 'try-'));
  await workspace.checkout(snapshot, join(scratch, 'files'));
  const gitDir = delivered ? undefined : await buildHistory(scratch, workspace, revisions);

  const { present, changed, extra } = await survey(dir, snapshot);
  // Once the project is whole it is the user's to add to.
  const foreign = [...changed, ...(delivered ? [] : extra.filter((path) => path !== staging))];
  if (foreign.length > 0) {
    const named = foreign.slice(0, 5).join(', ') + (foreign.length > 5 ? ` and ${foreign.length - 5} more` : '');
    throw obstructed(delivery, `${dir} holds files that were added or edited meanwhile (${named})`);
  }
  for (const [path] of filesOf(snapshot)) {
    if (!present.has(path)) await moveIn(join(scratch, 'files', path), join(dir, path));
  }
  if (gitDir) {
    await writeFile(join(gitDir, RECEIPT), receipt);
    await rename(gitDir, join(dir, '.git'));
  }
  return { git: delivered || gitDir !== undefined };
}

/** A hard link appears whole and, unlike a rename, never replaces a file. FAT and some shares have none. */
async function moveIn(source: string, target: string): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  try {
    await link(source, target);
  } catch (error) {
    if (await entryAt(target)) throw error;
    await rename(source, target);
  }
}

function obstructed({ run }: Delivery, cause: string): SurefootError {
  return new SurefootError('setup', `The project was not delivered: ${cause}. Nothing was overwritten.`, {
    hint: `Move what is in the way, then run: surefoot resume ${run}`,
  });
}
