import { loadChain, shippedChains } from '../../chain/load.js';
import { defaultEstimator } from '../../confidence/estimators.js';
import { getJson } from '../../journal/json.js';
import type { Store } from '../../journal/store.js';
import type { Profile } from '../../papers/gate/calibration/profile.js';
import { shippedProfiles, storedProfiles } from '../../papers/gate/calibration/profiles.js';
import { figures } from '../eval/html/index.js';
import { html } from '../eval/html/markup.js';
import type { Published } from '../eval/publish.js';
import type { EvalReport } from '../eval/results.js';
import type { Calibration, Evaluation } from './shapes.js';

/** Those that the gate uses come first. */
export async function readCalibration(store: Store): Promise<Calibration[]> {
  const all = [
    ...(await storedProfiles(store)).map((profile) => ({ ...profile, shipped: false })),
    ...(await shippedProfiles()).map((profile) => ({ ...profile, shipped: true })),
  ];
  const estimators = new Map(shippedChains().map((name) => [name, loadChain(name, '/').gate.estimator]));
  const usable = all.filter(
    (one) => one.calibrated && one.estimator === (estimators.get(one.chain) ?? defaultEstimator),
  );
  const placeOf = ({ model, chain, subtask }: Profile): string => `${model} ${chain} ${subtask}`;
  const used = new Map(usable.toReversed().map((profile) => [placeOf(profile), profile]));
  const order = (profile: Calibration): string => `${profile.inUse ? 0 : 1} ${placeOf(profile)} ${profile.estimator}`;
  return all
    .map((profile) => ({ ...profile, inUse: used.get(placeOf(profile)) === profile }))
    .sort((a, b) => order(a).localeCompare(order(b)));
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
