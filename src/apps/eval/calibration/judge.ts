import type { PackageStatus } from '../../../core/evidence.js';
import type { Blobs, Snapshot } from '../../../core/snapshot.js';
import type { Store } from '../../../journal/store.js';
import { wasDelivered } from '../../../papers/gate/calibration/handovers.js';
import type { Labeller } from '../../../papers/gate/calibration/labels.js';
import { inCheckout } from '../checkout.js';
import type { Examiner } from '../hidden.js';
import type { TaskResult } from '../results.js';
import type { EvalTask } from '../tasks.js';

/** Runs a task's hidden checks on a snapshot. Null if it lacks the task. */
type Judge = (result: TaskResult, snapshot: Snapshot) => Promise<boolean | null>;

/** A result speaks for the delivered code alone. Any other sample or revision is judged anew, or left out. */
export function byHiddenChecks(results: TaskResult[], judge?: Judge): Labeller {
  const byRun = new Map(results.filter(({ solved }) => solved !== null).map((result) => [result.run, result]));
  return {
    source: 'hidden-checks',
    knows: (run) => byRun.has(run),
    async label({ snapshot }, run, events) {
      const result = byRun.get(run);
      if (!result || !snapshot) return null;
      return wasDelivered(snapshot, events) ? result.solved : (judge?.(result, snapshot) ?? null);
    },
  };
}

/** Whether a version of a task's program passes each of its hidden checks. */
export function examineSnapshot(
  task: EvalTask,
  { snapshot, packages }: { snapshot: Snapshot; packages: PackageStatus[] },
  { blobs, examiner }: { blobs: Blobs; examiner: Examiner },
): Promise<boolean[]> {
  return inCheckout(task, snapshot, blobs, (checkout) =>
    examiner.examine({ ...checkout, packages }, task.language ?? '', task.checks),
  );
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
