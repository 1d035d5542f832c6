import type { RunSummary } from '../../../core/result.js';
import { cost, duration, fit, number } from './format.js';
import { oneLine, type Style } from './style.js';
import { verdictColours } from './summary.js';

const headings = ['RUN', 'RESULT', 'STARTED', 'TOKENS', 'COST', 'TIME'];
const leastRequirement = 16;

/** On a narrow screen the figures give way to the requirement, from the right. */
export function runsText(runs: RunSummary[], columns: number, style: Style): string {
  if (runs.length === 0) return 'No runs yet. Start one with: surefoot build "<requirement>"';
  const rows = [headings, ...runs.map(cellsOf)];
  const widths = headings.map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const room = (): number => widths.reduce((left, width) => left - width - 2, columns);
  while (widths.length > 2 && room() < leastRequirement) widths.pop();
  return rows
    .map((row, index) => {
      const [id, result = '', ...rest] = widths.map((width, at) => (row[at] ?? '').padEnd(width));
      const run = runs[index - 1];
      if (!run) return style.dim([id, result, ...rest, 'REQUIREMENT'].join('  '));
      const colour =
        run.verdict && !run.undone ? verdictColours[run.verdict] : run.status === 'running' ? 'cyan' : 'dim';
      const requirement = fit(oneLine(run.requirement.slice(0, 1000)), Math.max(leastRequirement, room()));
      return [id, style[colour](result), ...rest, requirement].join('  ');
    })
    .join('\n');
}

function cellsOf({ run, verdict, undone, status, startedAt, usage, durationMs }: RunSummary): string[] {
  // Swedish is the locale that writes local time in ISO order.
  const started = new Date(startedAt).toLocaleString('sv-SE').slice(0, 16);
  const tokens = `${usage.estimated ? '~' : ''}${number(usage.promptTokens + usage.completionTokens)}`;
  return [run, undone ? 'undone' : (verdict ?? status), started, tokens, cost(usage), duration(durationMs)];
}
