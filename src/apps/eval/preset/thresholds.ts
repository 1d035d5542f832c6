import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { EstimatorName } from '../../../confidence/estimators.js';
import { messageOf, SurefootError } from '../../../core/error.js';
import type { Hash } from '../../../core/hash.js';
import type { Store } from '../../../journal/store.js';
import { calibrate } from '../../../papers/gate/calibration/calibrate.js';
import { byNextSubtask } from '../../../papers/gate/calibration/labels.js';
import type { TaskResult } from '../results.js';

const share = z.number().nullable();
const schema = z.object({
  /** A hash of the tasks and the arm that they were calibrated on. */
  basis: z.string(),
  tasks: z.int(),
  estimator: z.string(),
  subtasks: z.array(
    z.object({
      ...{ subtask: z.string(), n: z.int(), correct: z.int(), threshold: z.number(), calibrated: z.boolean() },
      ...{ auroc: share, lengthAuroc: share, recall: share },
    }),
  ),
});

/** A preset's thresholds. They stay in its folder, so that they neither take from the user's profiles nor change them. */
export type PresetThresholds = z.infer<typeof schema>;

export async function readThresholds(path: string): Promise<PresetThresholds | null> {
  if (!existsSync(path)) return null;
  try {
    return schema.parse(JSON.parse(await readFile(path, 'utf8')));
  } catch (cause) {
    const problem = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
    const hint = 'Remove it, and it is made again from the calibration runs.';
    throw new SurefootError('usage', `${path} cannot be read: ${problem}`, { hint, cause });
  }
}

/** By the published rule, from these runs alone. */
export async function makeThresholds(
  path: string,
  { basis, estimator, results }: { basis: Hash; estimator: EstimatorName; results: TaskResult[] },
  store: Store,
): Promise<PresetThresholds> {
  const own = new Set(results.map(({ run }) => run));
  const labeller = { ...byNextSubtask, knows: (run: string) => own.has(run) };
  const { runs, profiles } = await calibrate(store, { labeller, estimators: [estimator], dryRun: true });
  if (runs < own.size) {
    throw new SurefootError('usage', `The store has only ${runs} of the ${own.size} calibration runs.`, {
      hint: 'Use the SUREFOOT_HOME that they were made in, or name another folder with --out.',
    });
  }
  const subtasks = profiles.map((profile) => ({ ...profile, correct: profile.scores.correct.length }));
  const thresholds = schema.parse({ basis, tasks: runs, estimator, subtasks });
  await writeFileAtomic(path, `${JSON.stringify(thresholds, null, 2)}\n`);
  return thresholds;
}
