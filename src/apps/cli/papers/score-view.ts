import { basename } from 'node:path';
import type { FolderScores } from '../../../papers/metrics/folders.js';
import { embedderNote, qualityCells, qualityHeadings } from '../../../papers/metrics/summary.js';
import { fit, plural } from '../view/format.js';
import { oneLine, type Style } from '../view/style.js';
import { table } from '../view/table.js';

const nameOf = (dir: string): string => fit(oneLine(basename(dir)), 40);

export function scoresText({ summary, projects, skipped }: FolderScores, style: Style): string {
  const left = skipped.map(({ dir, why }) => `${style.yellow('Skipped')} ${nameOf(dir)}: ${oneLine(why)}`);
  if (projects.length === 0) return ['No project was scored.', ...left].join('\n');
  const rows = projects.map(({ dir, published, strict, k, files, lines }) => {
    const marks = [published.c, published.e, strict.c, strict.e];
    const why = [strict.c, strict.e, published.e, published.c].find((mark) => mark.why)?.why ?? '';
    const figures = [...marks.map(({ value }) => value), k?.toFixed(3), files, lines];
    return [nameOf(dir), ...figures.map((value) => String(value ?? '-')), fit(oneLine(why), 70)];
  });
  const means = (['published', 'strict'] as const).map((rules) => [rules, ...qualityCells(summary, rules)]);
  const size = `${summary.files.mean?.toFixed(1)} source files and ${summary.lines.mean?.toFixed(0)} lines`;
  const unrun = rows.some((row) => row.slice(1, 5).includes('-'));
  return [
    table([['PROJECT', 'C', 'E', 'STRICT C', 'STRICT E', 'K', 'FILES', 'LINES', 'WHY'], ...rows], style),
    ...left,
    '',
    table([['Rules', ...qualityHeadings], ...means], style),
    '',
    `${plural(summary.n, 'project')}, with ${size} on average.`,
    style.dim(oneLine(embedderNote([summary.embedder]))),
    ...(unrun ? [style.dim('A dash is "not run", and counts in no mean. --install supplies missing packages.')] : []),
  ].join('\n');
}
