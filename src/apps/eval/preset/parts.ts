import { SurefootError } from '../../../core/error.js';
import { type Selection, selectTasks } from '../select.js';
import type { EvalTask } from '../tasks.js';

/** Of SRDD's 1,200 tasks that is 200, five of each category. */
const calibrationShare = 1 / 6;

/** Two stratified parts that share no requirement. `sample` counts the second, and never moves the first. */
export function partsOf(
  tasks: EvalTask[],
  { sample, calibrateOn, ...filters }: Selection & { calibrateOn?: number },
): { calibration: EvalTask[]; comparison: EvalTask[] } {
  const ordered = selectTasks(tasks, filters);
  const calibration = ordered.slice(0, calibrateOn ?? Math.ceil(ordered.length * calibrationShare));
  const seen = new Set(calibration.map(({ requirement }) => requirement));
  const comparison = ordered.filter(({ requirement }) => !seen.has(requirement)).slice(0, sample);
  if (comparison.length > 0) return { calibration, comparison };
  throw new SurefootError('usage', `Calibration would take all of the tasks (${ordered.length}), and leave none.`, {
    hint: 'Give a smaller --calibrate-on, or more tasks.',
  });
}
