import type { Mean, Rate } from '../../../papers/statistics.js';
import type { ArmReport, Comparison } from '../results.js';
import { barChart, intervalChart } from './charts.js';
import { percent, points, rateText, whole } from './figures.js';
import { type Content, figure, html, section, table } from './markup.js';

function rateChart(title: string, arms: ArmReport[], rateOf: (arm: ArmReport) => Rate): Content {
  const rows = arms.map((arm, series) => {
    const rate = rateOf(arm);
    return { label: arm.name, value: rate.rate, low: rate.low, high: rate.high, note: rateText(rate), series };
  });
  return figure(intervalChart(title, rows, { ticks: [0, 0.25, 0.5, 0.75, 1], format: percent }));
}

export function hiddenChecks(arms: ArmReport[]): Content {
  if (arms.every(({ solved }) => solved.n === 0)) return section('Hidden checks', 'Not run: no finished task has any.');
  const tiers = [...new Set(arms.flatMap((arm) => Object.keys(arm.tiers)))];
  const byTier = tiers.map((tier) => [
    tier,
    ...arms.map(({ tiers }) => (Object.hasOwn(tiers, tier) ? rateText(tiers[tier] as Rate) : 'no cases')),
  ]);
  return section(
    'Hidden checks',
    'A task is solved when all of its hidden checks pass. Lines and brackets are 95% intervals.',
    rateChart('Tasks solved', arms, (arm) => arm.solved),
    tiers.length > 1 && table(['Tier', ...arms.map(({ name }) => name)], byTier),
  );
}

export function comparisons(all: Comparison[]): Content {
  const pairs = all.filter(({ n }) => n > 0);
  if (pairs.length === 0) return false;
  const reach = Math.ceil(Math.max(0.1, ...pairs.flatMap(({ low, high }) => [-low, high])) * 10) / 10;
  const rows = pairs.map(({ a, b, difference, low, high }) => {
    const note = `${points(difference)} (${points(low)} to ${points(high)})`;
    return { label: `${b} − ${a}`, value: difference, low, high, note, series: 0 };
  });
  const ticks = [-1, -0.5, 0, 0.5, 1].map((share) => share * reach);
  return section(
    'Paired comparisons',
    'The difference in tasks solved, in points, on the same tasks. An interval that crosses 0 does not show which arm is better.',
    figure(intervalChart('Difference in tasks solved', rows, { ticks, format: points })),
    table(
      ['First', 'Second', 'Tasks', 'Both solve', 'Only first', 'Only second', 'p (McNemar)'],
      pairs.map(({ a, b, n, both, onlyA, onlyB, p }) => [
        b,
        a,
        n,
        both,
        onlyB,
        onlyA,
        p < 0.001 ? '< 0.001' : p.toFixed(3),
      ]),
      2,
    ),
  );
}

const claims = [
  ['passedHolds', 'Called passed, and solves the task (higher is better)'],
  ['correctPassed', 'Solves the task, and was called passed (higher is better)'],
  ['failedWrong', 'Called failed, but solves the task (lower is better)'],
] as const;

export function honesty(arms: ArmReport[]): Content {
  const verdicts = ['passed', 'unproven', 'failed', 'none'] as const;
  const bars = arms.map((arm) => {
    const parts = verdicts.map((verdict) => arm.verdicts[verdict]);
    return { label: arm.name, parts, note: parts.join(' · ') };
  });
  const judged = arms.some(({ solved }) => solved.n > 0);
  return section(
    'Verdicts',
    `What each run said of its own program${judged ? ', and how often the hidden checks agreed' : ''}.`,
    figure(barChart('Verdicts', ['passed', 'unproven', 'failed', 'no verdict'], bars, [0, 4, 5, 6])),
    judged &&
      claims.map(([name, title]) => [html`<h3>${title}</h3>`, rateChart(title, arms, (arm) => arm.honesty[name])]),
  );
}

export function spending(arms: ArmReport[]): Content {
  const bars = arms.map(({ name, promptTokens, completionTokens }) => ({
    label: name,
    parts: [promptTokens.mean ?? 0, completionTokens.mean ?? 0],
    note: promptTokens.mean === null ? 'unmeasured' : undefined,
  }));
  const rows = arms.map((arm) => {
    const cell = ({ mean, n }: Mean, format: (value: number) => string, absent = 'unmeasured'): string =>
      mean === null ? absent : format(mean) + (n < arm.n ? ` (n = ${n})` : '');
    return [
      arm.name,
      arm.n,
      cell(arm.calls, (calls) => calls.toFixed(1)),
      cell(arm.promptTokens, whole),
      cell(arm.completionTokens, whole),
      cell(arm.costUsd, (usd) => `$${Number(usd.toPrecision(3))}`, 'unknown'),
      cell(arm.durationMs, (ms) => (ms / 1000).toFixed(1)),
    ];
  });
  return section(
    'Tokens and time',
    'Means for one task. Cached replies count in the tokens; seconds come only from runs without any.',
    figure(barChart('Tokens for one task', ['prompt tokens', 'completion tokens'], bars)),
    table(['Arm', 'Tasks', 'Calls', 'Prompt tokens', 'Completion tokens', 'Cost', 'Seconds'], rows),
  );
}
