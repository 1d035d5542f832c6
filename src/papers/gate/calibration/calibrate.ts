import { type EstimatorName, estimatorNames } from '../../../confidence/estimators.js';
import type { Store } from '../../../journal/store.js';
import { auroc, groupBy } from '../../statistics.js';
import {
  byNextSubtask,
  type Gathered,
  gatherReplies,
  type LabelledReply,
  type Labeller,
  type Selection,
} from './labels.js';
import { type LabelSource, type Profile, profileFormat, published, thresholdOf } from './profile.js';
import { saveProfiles } from './profiles.js';

export interface CalibrateOptions extends Selection {
  labeller?: Labeller;
  estimators?: readonly EstimatorName[];
  alpha?: number;
  /** Keep nothing. */
  dryRun?: boolean;
}

export interface Calibration extends Omit<Gathered, 'replies'> {
  labels: LabelSource;
  profiles: Profile[];
  /** How many of them were kept. */
  saved: number;
}

/** Sets a threshold for each model, chain, subtask and estimator, from the replies in the journal. */
export async function calibrate(store: Store, options: CalibrateOptions = {}): Promise<Calibration> {
  const { labeller = byNextSubtask, estimators = estimatorNames, alpha = published.alpha } = options;
  const { replies, ...counts } = await gatherReplies(store, labeller, [...estimators, 'length'], options);
  const groups = groupBy(replies, ({ model, chain, subtask }) => JSON.stringify([model, chain, subtask]));
  const common = { labels: labeller.source, alpha, createdAt: new Date().toISOString() };
  const profiles = [...groups.keys()]
    .sort()
    .flatMap((key) => estimators.flatMap((estimator) => profileOf(groups.get(key) ?? [], estimator, common) ?? []));
  const saved = options.dryRun ? [] : await saveProfiles(store, profiles);
  return { labels: labeller.source, ...counts, profiles, saved: saved.length };
}

/** Null where the estimator could measure none of the replies. */
export function profileOf(
  replies: LabelledReply[],
  estimator: EstimatorName,
  common: Pick<Profile, 'labels' | 'alpha' | 'createdAt'>,
): Profile | null {
  const measured = replies.filter(({ u }) => typeof u[estimator] === 'number');
  if (!measured[0]) return null;
  const scoredBy = (name: EstimatorName): { u: number; correct: boolean }[] =>
    measured.map(({ u, correct }) => ({ u: u[name] ?? 0, correct })).sort((a, b) => a.u - b.u);
  const scored = scoredBy(estimator);
  const { threshold, calibrated } = thresholdOf(scored, common.alpha);
  const scoresOf = (correct: boolean): number[] => scored.filter((one) => one.correct === correct).map(({ u }) => u);
  const flagged = (values: number[]): number => values.filter((u) => u > threshold).length / values.length;
  const [correct, wrong] = [scoresOf(true), scoresOf(false)];
  const { model, chain, subtask } = measured[0];
  return {
    format: profileFormat,
    model,
    estimator,
    chain,
    subtask,
    ...common,
    threshold,
    calibrated,
    n: scored.length,
    auroc: auroc(scored),
    lengthAuroc: auroc(scoredBy('length')),
    recall: wrong.length > 0 ? flagged(wrong) : null,
    triggerRate: flagged([...correct, ...wrong]),
    scores: { correct, wrong },
  };
}
