import type { MetricsSummary } from '../../eval/metrics/index.js';
import { embedderNote, qualityCells } from '../../eval/metrics/table.js';
import type { ArmReport, Comparison, EvalReport, Mean, Rate } from '../../eval/results.js';
import { duration, number, plural, shellPath } from './format.js';
import { oneLine, problemText, type Style } from './style.js';

const percent = (fraction: number): string => String(Math.round(100 * fraction));
const points = (fraction: number): string => `${Math.round(100 * fraction) > 0 ? '+' : ''}${percent(fraction)}`;

export function rateText({ count, n, rate, low, high }: Rate): string {
  if (rate === null || low === null || high === null) return '-';
  return `${count}/${n} ${percent(rate)}% (${percent(low)}-${percent(high)})`;
}

/** The first row is the heading. */
export function table(rows: string[][], style: Style): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const lines = cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return [style.dim(lines[0] ?? ''), ...lines.slice(1)].join('\n');
}

export function evalText(report: EvalReport & { out?: string }, cwd: string, style: Style): string {
  const { arms, comparisons } = report;
  const name = (arm: ArmReport): string => `${arm.name}${arm.reimplementation ? '*' : ''}`;
  const byArm = (headings: string[], cells: (arm: ArmReport) => string[]): string =>
    table([['ARM', ...headings], ...arms.map((arm) => [name(arm), ...cells(arm)])], style);
  const byRow = (heading: string, rows: string[], cell: (arm: ArmReport, row: string) => string): string =>
    table([[heading, ...arms.map(name)], ...rows.map((row) => [row, ...arms.map((arm) => cell(arm, row))])], style);
  const tiers = [...new Set(arms.flatMap((arm) => Object.keys(arm.tiers)))].sort();
  const models = [...new Set(arms.map(({ model }) => model))];

  const sections = [
    style.bold(oneLine(`${plural(report.tasks, 'task')} of ${report.taskSets.join(', ')}; ${models.join(', ')}`)),
    byArm(['N', 'SOLVED', 'CALLS', 'TOKENS', 'COST', 'TIME'], totals),
    comparisons.length > 0 &&
      table([['PAIRED', 'N', 'WINS', 'LOSSES', 'POINTS', 'P'], ...comparisons.map(comparisonCells)], style),
    tiers.length > 1 &&
      byRow('SOLVED BY TIER', tiers, (arm, tier) => (arm.tiers[tier] ? rateText(arm.tiers[tier]) : '-')),
    tiers.length > 0 &&
      byArm(['"PASSED" IS RIGHT', 'RIGHT GETS "PASSED"', '"FAILED" IS WRONG'], ({ honesty }) =>
        [honesty.passedHolds, honesty.correctPassed, honesty.failedWrong].map(rateText),
      ),
    qualityText(
      arms.map((arm) => ({ name: name(arm), metrics: arm.metrics })),
      style,
    ),
    style.dim(
      [
        'Brackets hold 95% intervals. Other figures are means for a task; times are of runs with no cached reply.',
        ...(arms.some((arm) => arm.reimplementation) ? ['* A re-implementation, not the original tool.'] : []),
      ].join('\n'),
    ),
    report.out && `The results and the report are in ${shellPath(report.out, cwd)}`,
  ];
  return sections.filter(Boolean).join('\n\n');
}

export function qualityText(arms: { name: string; metrics?: MetricsSummary | null }[], style: Style): string {
  const scored = arms.flatMap(({ name, metrics }) => (metrics ? [{ name, metrics }] : []));
  if (scored.length === 0) return '';
  const rows = (['published', 'strict'] as const).flatMap((rules) =>
    scored.map(({ name, metrics }) => {
      const size = [metrics.files, metrics.lines].map(({ mean }) => (mean === null ? '-' : rounded(mean)));
      return [name, rules, number(metrics.n), ...qualityCells(metrics, rules), ...size];
    }),
  );
  const headings = ['ARM', 'RULES', 'N', 'C', 'E', 'K', 'K FLOOR', 'Q OF MEANS', 'MEAN Q', 'FILES', 'LINES'];
  const note = oneLine(embedderNote(scored.map(({ metrics }) => metrics.embedder)));
  return `${table([headings, ...rows], style)}\n${style.dim(note)}`;
}

const rounded = (value: number): string =>
  value >= 100 ? number(Math.round(value)) : String(Number(value.toPrecision(3)));

function meanText(value: Mean | undefined, arm: ArmReport, show: (mean: number) => string): string {
  if (!value || value.mean === null) return '-';
  return `${show(value.mean)}${value.n < arm.n ? ` (n=${value.n})` : ''}`;
}

function totals(arm: ArmReport): string[] {
  const completion = arm.completionTokens.mean ?? 0;
  return [
    number(arm.n),
    rateText(arm.solved),
    meanText(arm.calls, arm, rounded),
    meanText(arm.promptTokens, arm, (prompt) => rounded(prompt + completion)),
    arm.n > 0 && arm.costUsd.n === 0 ? 'unknown' : meanText(arm.costUsd, arm, (usd) => `$${rounded(usd)}`),
    meanText(arm.durationMs, arm, duration),
  ];
}

function comparisonCells({ a, b, n, onlyA, onlyB, difference, low, high, p }: Comparison): string[] {
  const change = `${points(difference)} (${points(low)} to ${points(high)})`;
  return [`${b} against ${a}`, ...[n, onlyB, onlyA].map(number), change, p < 0.001 ? '<0.001' : p.toFixed(3)];
}

export function unfinishedText({ unfinished }: EvalReport, style: Style): string {
  const [first] = unfinished;
  const cause = first ? ` ${plural(unfinished.length, 'run')} could not be scored. The first: ${first.message}` : '';
  const hint = [first?.hint, 'Give the same command again to continue; nothing is done twice.']
    .filter(Boolean)
    .join('\n');
  return problemText('Stopped', { message: `The evaluation is not complete.${cause}`, hint }, style);
}
