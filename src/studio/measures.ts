import { html } from '../eval/html/markup.js';
import { comparisons, hiddenChecks, honesty, spending } from '../eval/html/outcomes.js';
import { quality } from '../eval/html/quality.js';
import { communication } from '../eval/html/talk.js';
import type { EvalReport } from '../eval/results.js';
import { shippedProfiles, storedProfiles } from '../run/thresholds.js';
import type { Store } from '../store/store.js';
import type { Calibration, Evaluation, EvaluationEntry } from './shapes.js';

export async function readCalibration(store: Store): Promise<Calibration[]> {
  return [
    ...(await storedProfiles(store)).map((profile) => ({ ...profile, shipped: false })),
    ...(await shippedProfiles()).map((profile) => ({ ...profile, shipped: true })),
  ];
}

/** Newest first. */
export async function readEvaluations(store: Store): Promise<EvaluationEntry[]> {
  return (await store.records.list<EvalReport>('evaluation'))
    .map(({ value: { id, createdAt, taskSets, tasks, complete } }) => ({ id, createdAt, taskSets, tasks, complete }))
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

export async function readEvaluation(store: Store, id: string): Promise<Evaluation | null> {
  const stored = await store.records.get<EvalReport>('evaluation', id);
  if (!stored) return null;
  const { results: _results, ...report } = stored;
  const { arms } = report;
  const outcomes = [hiddenChecks(arms), comparisons(report.comparisons), honesty(arms), spending(arms)];
  return { ...report, charts: html`${outcomes}${quality(arms)}${communication(arms)}`.markup };
}
