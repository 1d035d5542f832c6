import { SurefootError } from '../../../core/error.js';
import { hashValue } from '../../../core/hash.js';
import { didYouMean } from '../../../core/nearest.js';
import type { TaskResult } from '../results.js';

/** Two arms' runs on one task. */
export interface Pair {
  task: string;
  a: string;
  b: string;
}

/** The tasks that both arms finished, shuffled, so that judging which stops early has still seen a fair sample. */
export function pairsOf(
  results: TaskResult[],
  chosen: string[],
  seed: number,
): { a: string; b: string; pairs: Pair[] } {
  const arms = [...new Set(results.map(({ arm }) => arm))];
  const [a, b, third] = chosen.length > 0 ? chosen : arms;
  if (a === undefined || b === undefined || third !== undefined || a === b) {
    throw new SurefootError('usage', 'Judging compares exactly two arms.', {
      hint: `Name them with --arm A --arm B. The arms with results are: ${arms.join(', ') || 'none'}.`,
    });
  }
  const unknown = [a, b].find((name) => !arms.includes(name));
  if (unknown !== undefined) {
    throw new SurefootError('usage', `There are no results of an arm "${unknown}".`, {
      hint: didYouMean(unknown, arms),
    });
  }
  const runsOfB = new Map(results.filter(({ arm }) => arm === b).map(({ taskHash, run }) => [taskHash, run]));
  const pairs = results
    .filter(({ arm, taskHash }) => arm === a && runsOfB.has(taskHash))
    .map(({ task, taskHash, run }) => ({
      task,
      a: run,
      b: runsOfB.get(taskHash) as string,
      place: hashValue([seed, task]),
    }))
    .sort((x, y) => (x.place < y.place ? -1 : 1));
  if (pairs.length === 0) {
    throw new SurefootError('usage', `"${a}" and "${b}" have finished no task in common.`, {
      hint: 'Evaluate both arms on the same tasks first.',
    });
  }
  return { a, b, pairs };
}
