import { resolve } from 'node:path';
import { isError, SurefootError } from '../../../core/error.js';
import type { Progress } from '../../../core/model.js';
import type { Stop } from '../../../core/result.js';
import type { Store } from '../../../journal/store.js';
import { openModel } from '../../../models/open.js';
import { type HostOptions, hostOf, withStore } from '../../../run/host.js';
import { loadSettings, modelForRole, type SettingsInput } from '../../../settings/settings.js';
import { readFolder } from '../folder.js';
import { merge } from '../report.js';
import { capped, type JudgeUsage } from './capped.js';
import type { Judge } from './contest.js';
import { judgePair } from './judge-pair.js';
import { modelJudge } from './model-judge.js';
import { type Pair, pairsOf } from './pairs.js';
import { type Judged, type Tally, tally } from './tally.js';

export type { Judge, Showing } from './contest.js';

interface JudgeOptions extends Pick<HostOptions, 'cwd' | 'env' | 'home' | 'signal'> {
  /** May be left out where there are only two. */
  arms?: string[];
  /** Judges in place of the settings' model. */
  person?: Judge;
  /** Only this many tasks, drawn by the seed. */
  sample?: number;
  settings?: SettingsInput;
  onProgress?(progress: Progress): void;
}

export interface Judgement extends Tally {
  a: string;
  b: string;
  judge: string;
  /** The tasks that were to be judged. Those beyond `n` have no ruling yet, and count for nothing. */
  pairs: number;
  tasks: Judged[];
  /** Of this sitting. */
  usage: JudgeUsage;
  stop: Stop | null;
}

/** Compares two arms of evaluations, task by task. The same call continues where an earlier one stopped. */
export async function judgeArms(dirs: string[], options: JudgeOptions = {}): Promise<Judgement> {
  const { cwd, env, home, signal } = hostOf(options);
  const { onProgress } = options;
  const settings = await loadSettings(options.settings ?? {}, { cwd, env, home, onEvent: onProgress });
  const { results } = merge(await Promise.all(dirs.map((dir) => readFolder(resolve(cwd, dir)))));
  const { a, b, pairs: all } = pairsOf(results, options.arms ?? [], settings.seed);
  const pairs = all.slice(0, options.sample);
  const usage = { calls: 0, promptTokens: 0, completionTokens: 0, costUsd: 0 };

  return withStore({ home, env }, async (store) => {
    await requireRuns(pairs, store);
    const sit = async (judge: Judge): Promise<Judgement> => {
      const { tasks, stop } = await judgeAll(pairs, judge, store, signal, onProgress);
      return { a, b, judge: judge.name, pairs: pairs.length, ...tally(tasks), tasks, usage, stop };
    };
    if (options.person) return sit(options.person);
    const model = await openModel(modelForRole(settings, 'judge'), { home, env, signal, onProgress });
    try {
      const onRetry = (message: string): void => onProgress?.({ type: 'notice', message });
      return await sit(modelJudge({ model: capped(model, settings, usage), seed: settings.seed, signal, onRetry }));
    } finally {
      await model.close();
    }
  });
}

async function judgeAll(
  pairs: Pair[],
  judge: Judge,
  store: Store,
  signal: AbortSignal,
  onProgress: JudgeOptions['onProgress'],
): Promise<Pick<Judgement, 'tasks' | 'stop'>> {
  const tasks: Judged[] = [];
  let stop: Stop | null = null;
  let mayAsk = true;
  // After a stop the loop goes on without asking, so that rulings of earlier sittings still count.
  for (const [index, pair] of pairs.entries()) {
    try {
      const outcome = await judgePair(pair, { judge, store, mayAsk, position: { at: index + 1, of: pairs.length } });
      if (outcome === 'stop') mayAsk = false;
      else if (outcome !== 'skip') tasks.push(outcome);
    } catch (thrown) {
      const error = signal.aborted ? new SurefootError('interrupted', 'Interrupted.') : thrown;
      if (isError(error, 'overflow')) onProgress?.({ type: 'notice', message: `${pair.task}: ${error.message}` });
      else if (isError(error, 'budget', 'provider', 'interrupted')) {
        stop = { kind: error.kind, message: error.message, hint: 'The same command continues from here.' };
        mayAsk = false;
      } else throw error;
    }
    if (mayAsk) onProgress?.({ type: 'progress', label: 'Judging', done: index + 1, total: pairs.length });
  }
  return { tasks, stop };
}

async function requireRuns(pairs: Pair[], store: Store): Promise<void> {
  for (const run of pairs.flatMap(({ a, b }) => [a, b])) {
    await store.summary(run).catch((cause: unknown) => {
      if (!isError(cause, 'usage')) throw cause;
      throw new SurefootError('usage', `The run ${run} is not in this store, so its program cannot be shown.`, {
        hint: 'Judge with the same SUREFOOT_HOME or database as the evaluation had.',
        cause,
      });
    });
  }
}
