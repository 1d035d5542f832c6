import { embedderNote, qualityCells } from '../../../papers/metrics/summary.js';
import type { ArmReport, MarkComparison } from '../../eval/results.js';
import { changeText } from './eval-cells.js';
import { number } from './format.js';
import { oneLine, type Style } from './style.js';
import { table } from './table.js';

/** Empty unless the published metrics were taken. */
export function qualityText(arms: ArmReport[], nameOf: (arm: ArmReport) => string, style: Style): string {
  const rows = (['published', 'strict'] as const).flatMap((rules) =>
    arms.flatMap((arm) =>
      arm.metrics ? [[nameOf(arm), rules, number(arm.metrics.n), ...qualityCells(arm.metrics, rules)]] : [],
    ),
  );
  if (rows.length === 0) return '';
  return table([['ARM', 'RULES', 'N', 'C', 'E', 'K', 'K FLOOR', 'Q OF MEANS', 'MEAN Q'], ...rows], style);
}

export function embedderText(arms: ArmReport[]): string {
  const scored = arms.flatMap(({ metrics }) => metrics ?? []);
  return scored.length === 0 ? '' : oneLine(embedderNote(scored.map(({ embedder }) => embedder)));
}

export function markComparisonsText(pairs: MarkComparison[], style: Style): string {
  if (pairs.length === 0) return '';
  const rows = pairs.map(({ a, b, marks }) => [
    `${b} against ${a}`,
    ...[marks.publishedC, marks.publishedE, marks.strictC, marks.strictE].map((one) => (one ? changeText(one) : '-')),
  ]);
  return table([['PAIRED, IN POINTS', 'PUBLISHED C', 'PUBLISHED E', 'STRICT C', 'STRICT E'], ...rows], style);
}
