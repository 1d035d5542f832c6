import { getJson } from '../../journal/json.js';
import type { Store } from '../../journal/store.js';
import { shippedProfiles, storedProfiles } from '../../papers/gate/calibration/profiles.js';
import { figures } from '../eval/html/index.js';
import { html } from '../eval/html/markup.js';
import type { Published } from '../eval/publish.js';
import type { EvalReport } from '../eval/results.js';
import type { Calibration, Evaluation } from './shapes.js';

export async function readCalibration(store: Store): Promise<Calibration[]> {
  return [
    ...(await storedProfiles(store)).map((profile) => ({ ...profile, shipped: false })),
    ...(await shippedProfiles()).map((profile) => ({ ...profile, shipped: true })),
  ];
}

/** Newest first. */
export async function readEvaluations(store: Store): Promise<Published[]> {
  return (await store.records.list<Published>('evaluation'))
    .map(({ value }) => value)
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

export async function readEvaluation(store: Store, id: string): Promise<Evaluation | null> {
  const stored = await store.records.get<Published>('evaluation', id);
  if (!stored) return null;
  const whole = await getJson<EvalReport>(store.blobs, stored.files['report.json']);
  const { results: _results, ...report } = whole;
  return { ...report, files: stored.files, charts: html`${figures(whole)}`.markup };
}
