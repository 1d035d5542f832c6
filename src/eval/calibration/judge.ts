import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { PackageStatus } from '../../core/evidence.js';
import type { Blobs, Snapshot } from '../../core/snapshot.js';
import type { Store } from '../../store/store.js';
import { createWorkspace } from '../../workspace/workspace.js';
import type { Examiner } from '../hidden.js';
import type { EvalTask } from '../tasks.js';
import type { Judge } from './labels.js';

/** Whether a version of a task's program passes each of its hidden checks. */
export async function examineSnapshot(
  task: EvalTask,
  { snapshot, packages }: { snapshot: Snapshot; packages: PackageStatus[] },
  { blobs, examiner }: { blobs: Blobs; examiner: Examiner },
): Promise<boolean[]> {
  const workspace = createWorkspace(blobs);
  const whole = { ...(await workspace.write({}, Object.entries(task.base ?? {}))), ...snapshot };
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'surefoot-sample-')));
  try {
    await workspace.checkout(whole, dir);
    const project = { dir, files: await workspace.read(whole), packages };
    return await examiner.examine(project, task.language ?? '', task.checks);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** A task that was edited since the evaluation counts as missing. */
export function judgeOn(tasks: EvalTask[], store: Store, examiner: Examiner): Judge {
  const byHash = new Map(tasks.map((task) => [task.hash, task]));
  return async ({ taskHash, run }, snapshot) => {
    const task = byHash.get(taskHash);
    if (!task?.checks.length) return null;
    const packages = (await store.events(run)).flatMap((event) => (event.type === 'install' ? event.result : []));
    return (await examineSnapshot(task, { snapshot, packages }, { blobs: store.blobs, examiner })).every(Boolean);
  };
}
