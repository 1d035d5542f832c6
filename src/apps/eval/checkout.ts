import type { Blobs, Files, Snapshot } from '../../core/snapshot.js';
import { inScratch } from '../../project/scratch.js';
import { openWorkspace } from '../../project/workspace.js';
import type { EvalTask } from './tasks.js';

/** Lends a folder with the snapshot laid over the task's own files. Without a snapshot the folder is empty. */
export async function inCheckout<T>(
  task: EvalTask,
  snapshot: Snapshot | undefined,
  blobs: Blobs,
  work: (checkout: { dir: string; files: Files }) => Promise<T>,
): Promise<T> {
  const workspace = openWorkspace(blobs);
  const base = await workspace.write({}, Object.entries(task.base ?? {}));
  const whole = snapshot ? { ...base, ...snapshot } : {};
  return inScratch(async (dir) => {
    await workspace.checkout(whole, dir);
    return work({ dir, files: await workspace.read(whole) });
  });
}
