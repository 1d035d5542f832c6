import { z } from 'zod';
import { SurefootError } from '../../../core/error.js';
import { hashValue } from '../../../core/hash.js';
import { type Labelled, quantile } from '../../statistics.js';

export const profileFormat = 1;

/** What says that a reply was correct: the subtask after it, as published, or an evaluation's hidden checks. */
const labelSources = ['next-subtask', 'hidden-checks'] as const;
export type LabelSource = (typeof labelSources)[number];

const name = z.string().min(1).max(500);
const share = z.number().min(0).max(1);
const scores = z.array(z.number());

const profileSchema = z.object({
  format: z.literal(profileFormat),
  /** With its backend, such as `ollama:qwen3`. */
  model: name,
  estimator: name,
  chain: name,
  subtask: name,
  labels: z.enum(labelSources),
  /** ISO 8601. */
  createdAt: z.iso.datetime(),
  alpha: share,
  threshold: z.number().min(0),
  /** False: too few replies were correct, and the threshold is the default. */
  calibrated: z.boolean(),
  n: z.int().min(0),
  auroc: share.nullable(),
  /** That of the control on the same replies. */
  lengthAuroc: share.nullable(),
  /** The share of wrong replies above the threshold. */
  recall: share.nullable(),
  /** The share of all replies above it. */
  triggerRate: share,
  /** Every reply's u, rising, from which distributions and ROC curves are drawn. */
  scores: z.object({ correct: scores, wrong: scores }),
});

/** The threshold of one subtask, and how well it tells wrong replies from correct ones. */
export type Profile = z.infer<typeof profileSchema>;

export function profileKey({ model, estimator, chain, subtask, labels }: Profile): string {
  return hashValue([model, estimator, chain, subtask, labels]);
}

/** Reads the JSON list that `calibrate --export` writes. */
export function parseProfiles(json: string, source: string): Profile[] {
  const refuse = (why: string, hint = 'Make one with: surefoot calibrate --export FILE'): never => {
    throw new SurefootError('usage', `${source} is not a list of calibration profiles: ${why}`, { hint });
  };
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    refuse('it is not JSON.');
  }
  const newer = z.object({ format: z.number().gt(profileFormat) });
  if (Array.isArray(value) && value.some((entry) => newer.safeParse(entry).success)) {
    refuse(`this Surefoot reads format ${profileFormat}, and the file's is newer.`, 'Upgrade Surefoot.');
  }
  const { data, error } = z.array(profileSchema).safeParse(value);
  const issue = error?.issues[0];
  return data ?? refuse(`${issue?.message}${issue?.path.length ? ` at ${issue.path.join('.')}` : ''}.`);
}

/** UA-ChatDev's constants. */
export const published = { alpha: 0.1, fewestCorrect: 50, defaultThreshold: 0.5 };

export interface Threshold {
  threshold: number;
  /** False: it is the default. */
  calibrated: boolean;
}

/** The published rule: the (1 - alpha) quantile of u over the correct replies, if there are enough of them. */
export function thresholdOf(replies: readonly Labelled[], alpha = published.alpha): Threshold {
  const correct = replies.filter((reply) => reply.correct).map(({ u }) => u);
  if (correct.length < published.fewestCorrect) return { threshold: published.defaultThreshold, calibrated: false };
  return { threshold: quantile(correct, 1 - alpha), calibrated: true };
}
