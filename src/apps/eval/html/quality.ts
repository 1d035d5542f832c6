import type { MetricsSummary } from '../../../papers/metrics/summary.js';
import { embedderNote, qualityCells, qualityHeadings } from '../../../papers/metrics/summary.js';
import type { MarkComparison } from '../results.js';
import { intervalChart } from './charts.js';
import { points } from './figures.js';
import { type Content, figure, html, section, table } from './markup.js';

const ruleSets = [
  [
    'published',
    'By the published rules',
    'C searches for “pass” and “todo”. E looks for a traceback within three seconds, so an empty or a hanging program passes.',
  ],
  [
    'strict',
    'By the strict rules',
    'C finds placeholders in the syntax tree. E needs a program that parses, has no definite error, and starts.',
  ],
] as const;

export function quality(
  arms: { name: string; metrics?: MetricsSummary | null }[],
  pairs: MarkComparison[] = [],
): Content {
  const scored = arms.flatMap(({ name, metrics }, series) => (metrics?.n ? [{ name, metrics, series }] : []));
  if (scored.length === 0) return false;
  const consistency = scored.flatMap(({ name, metrics: { k, kFloor }, series }) => {
    if (k.mean === null) return [];
    const note = `${k.mean.toFixed(3)}${kFloor.mean === null ? '' : `, floor ${kFloor.mean.toFixed(3)}`}`;
    return { label: name, value: k.mean, floor: kFloor.mean, note, series };
  });
  const below = consistency.some(({ value, floor }) => Math.min(value, floor ?? 0) < 0);
  const ticks = [...(below ? [-0.25] : []), 0, 0.25, 0.5, 0.75, 1];
  return section(
    'Published metrics',
    'Completeness C, executability E, consistency K, and quality Q = C × E × K. None of them shows that a program is correct.',
    ruleSets.map(([rules, title, note]) => [
      html`<h3>${title}</h3><p class="note">${note}</p>`,
      table(
        ['Arm', 'n', ...qualityHeadings],
        scored.map(({ name, metrics }) => [name, metrics.n, ...qualityCells(metrics, rules)]),
      ),
    ]),
    pairs.length > 0 && pairedMarks(pairs),
    html`<h3>K (dot) and its floor (ring)</h3><p class="note">${embedderNote(scored.map(({ metrics }) => metrics.embedder))}</p>`,
    consistency.length > 0 && figure(intervalChart('K and its floor', consistency, { ticks, format: String })),
    html`<h3>Size</h3>`,
    table(
      ['Arm', 'Source files', 'Lines'],
      scored.map(({ name, metrics }) => [name, metrics.files.mean?.toFixed(1), metrics.lines.mean?.toFixed(0)]),
    ),
  );
}

function pairedMarks(pairs: MarkComparison[]): Content {
  const rows = pairs.map(({ a, b, marks }) => [
    `${b} − ${a}`,
    ...[marks.publishedC, marks.publishedE, marks.strictC, marks.strictE].map((one) =>
      one ? `${points(one.difference)} (${points(one.low)} to ${points(one.high)})` : 'not run',
    ),
  ]);
  return [
    html`<h3>Paired differences</h3><p class="note">In points, on the same tasks, with 95% intervals.</p>`,
    table(['Arms', 'Published C', 'Published E', 'Strict C', 'Strict E'], rows),
  ];
}
