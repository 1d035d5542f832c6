import type { Report, RunResult, Stop } from '../../core/result.js';
import type { Store } from '../../journal/store.js';
import { type ScoreTools, scoreProject } from '../../papers/metrics/score.js';
import { analyseCommunication } from './analysis/index.js';
import { cachedCalls } from './cache.js';
import { inCheckout } from './checkout.js';
import { gateCountsOf } from './gate-counts.js';
import type { Examiner } from './hidden.js';
import { flatScores, keepable } from './measure.js';
import type { TaskResult } from './results.js';
import type { EvalTask } from './tasks.js';

export interface Assessor {
  store: Store;
  examiner: Examiner;
  /** Without them, the published metrics are not taken. */
  tools?: ScoreTools;
}

/** What it takes to score a run, which an outside agent's has too. */
export interface Attempt extends Pick<RunResult, 'run' | 'model' | 'verdict' | 'usage' | 'durationMs'> {
  stop?: Pick<Stop, 'kind'> | null;
  report: (Pick<Report, 'snapshot' | 'packages'> & Partial<Pick<Report, 'target'>>) | null;
}

/** Scores a run that has ended. The project is taken from the store, so it may have been built on another machine. */
export function assess(arm: string, task: EvalTask, run: Attempt, assessor: Assessor): Promise<TaskResult> {
  const { store, examiner, tools } = assessor;
  return inCheckout(task, run.report?.snapshot, store.blobs, async ({ dir, files }) => {
    const project = { dir, files, packages: run.report?.packages ?? [] };
    const { requirement } = task;
    // First, because setting up the hidden checks may add files to the folder.
    const score =
      tools &&
      (await scoreProject({ requirement, dir, target: run.report?.target, packages: project.packages }, tools));
    const total = task.checks.length;
    const outcomes = total > 0 ? await examiner.examine(project, task.language ?? '', task.checks) : [];
    const passed = outcomes.filter(Boolean).length;
    const { calls, promptTokens, completionTokens, costUsd } = run.usage;
    const events = await store.events(run.run);
    const cached = cachedCalls(events);
    return {
      ...{ arm, task: task.id, taskHash: task.hash, tier: task.tier, split: task.split, language: task.language },
      ...{ run: run.run, verdict: run.verdict, stop: run.stop?.kind },
      hidden: total > 0 ? { passed, total } : null,
      solved: total > 0 ? passed === total : null,
      ...{ calls, promptTokens, completionTokens, costUsd, cachedCalls: cached },
      durationMs: cached > 0 ? null : run.durationMs,
      scores: score ? flatScores(score) : {},
      metrics: score && keepable(score),
      ...(events.length > 0 && { communication: analyseCommunication(events), gate: gateCountsOf(events) }),
    };
  });
}
