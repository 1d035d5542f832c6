import type { ArmReport, Comparison, EvalReport } from '../../eval/results.js';
import { changeText, meanText, rateText, rounded, tokensText } from './eval-cells.js';
import { gateText } from './eval-gate.js';
import { embedderText, markComparisonsText, qualityText } from './eval-quality.js';
import { duration, number, plural, shellPath } from './format.js';
import { oneLine, problemText, type Style } from './style.js';
import { table } from './table.js';

export function headingOf({ tasks, taskSets, arms }: EvalReport): string {
  const models = [...new Set(arms.map(({ model }) => model))];
  return oneLine(`${plural(tasks, 'task')} of ${taskSets.join(', ')}; ${models.join(', ')}`);
}

export function evalText(report: EvalReport & { out?: string }, cwd: string, style: Style): string {
  const { arms, comparisons } = report;
  const name = (arm: ArmReport): string => `${arm.name}${arm.reimplementation ? '*' : ''}`;
  const byArm = (headings: string[], cells: (arm: ArmReport) => string[]): string =>
    table([['ARM', ...headings], ...arms.map((arm) => [name(arm), ...cells(arm)])], style);
  const byRow = (heading: string, rows: string[], cell: (arm: ArmReport, row: string) => string): string =>
    table([[heading, ...arms.map(name)], ...rows.map((row) => [row, ...arms.map((arm) => cell(arm, row))])], style);
  const tiers = [...new Set(arms.flatMap((arm) => Object.keys(arm.tiers)))].sort();
  const sized = arms.some(({ metrics }) => metrics);

  const sections = [
    style.bold(headingOf(report)),
    byArm(['N', 'SOLVED', 'CALLS', 'TOKENS', 'COST', 'TIME', ...(sized ? ['FILES', 'LINES'] : [])], (arm) => [
      ...totals(arm),
      ...(sized ? [meanText(arm.scores.files, arm), meanText(arm.scores.lines, arm)] : []),
    ]),
    comparisons.length > 0 &&
      table([['PAIRED', 'N', 'WINS', 'LOSSES', 'POINTS', 'P'], ...comparisons.map(comparisonCells)], style),
    tiers.length > 1 &&
      byRow('SOLVED BY TIER', tiers, (arm, tier) => (arm.tiers[tier] ? rateText(arm.tiers[tier]) : '-')),
    tiers.length > 0 &&
      byArm(['"PASSED" IS RIGHT', 'RIGHT GETS "PASSED"', '"FAILED" IS WRONG'], ({ honesty }) =>
        [honesty.passedHolds, honesty.correctPassed, honesty.failedWrong].map(rateText),
      ),
    gateText(arms, style),
    qualityText(arms, name, style),
    markComparisonsText(report.markComparisons, style),
    style.dim(
      [
        'Brackets hold 95% intervals. Other figures are means for a task; times are of runs with no cached reply.',
        ...(arms.some((arm) => arm.reimplementation) ? ['* A re-implementation, not the original tool.'] : []),
        embedderText(arms),
      ]
        .filter(Boolean)
        .join('\n'),
    ),
    report.out && `The results and the report are in ${shellPath(report.out, cwd)}`,
  ];
  return sections.filter(Boolean).join('\n\n');
}

function totals(arm: ArmReport): string[] {
  return [
    number(arm.n),
    rateText(arm.solved),
    meanText(arm.calls, arm),
    tokensText(arm),
    arm.n > 0 && arm.costUsd.n === 0 ? 'unknown' : meanText(arm.costUsd, arm, (usd) => `$${rounded(usd)}`),
    meanText(arm.durationMs, arm, duration),
  ];
}

function comparisonCells(comparison: Comparison): string[] {
  const { a, b, n, onlyA, onlyB, p } = comparison;
  const change = changeText(comparison);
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
