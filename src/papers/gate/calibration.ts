import { type Labelled, quantile } from '../../confidence/statistics.js';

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
