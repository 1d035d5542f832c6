import type { Mean } from '../../apps/eval/results.js';
import { shareOf } from '../../apps/eval/statistics.js';
import type { MetricsSummary } from './summary.js';

export const qualityHeadings = ['C', 'E', 'K', 'K floor', 'Q, product of means', 'Q, mean of products'];

const decimal = (value: number | null): string => value?.toFixed(3) ?? 'not run';

/** The cells under `qualityHeadings`. C and E have their 95% interval. A mean over fewer projects than were scored says how many. */
export function qualityCells(summary: MetricsSummary, rules: 'published' | 'strict'): string[] {
  const { c, e, productOfMeans, meanOfProducts } = summary[rules];
  const cell = ({ mean, n }: Mean): string => decimal(mean) + (n > 0 && n < summary.n ? ` (n = ${n})` : '');
  const rate = (mark: Mean): string => {
    const { low, high } = shareOf(Math.round((mark.mean ?? 0) * mark.n), mark.n);
    return low === null || high === null ? cell(mark) : `${cell(mark)} (${low.toFixed(2)}-${high.toFixed(2)})`;
  };
  const floor = summary.kFloor.mean?.toFixed(3) ?? 'no pairs';
  return [rate(c), rate(e), cell(summary.k), floor, decimal(productOfMeans), cell(meanOfProducts)];
}

export function embedderNote(embedders: (string | null)[]): string {
  const names = [...new Set(embedders.filter(Boolean))].join(', ');
  return names
    ? `K is a cosine under ${names}, and cannot be compared with K under another model. Its floor is the K of each program against the other tasks' requirements.`
    : 'K and Q were not measured, because no embedding model was used.';
}
