import type { ArmReport, EvalReport } from '../results.js';
import { whole } from './figures.js';
import { gate } from './gate.js';
import { type Content, folded, html, section, table } from './markup.js';
import { comparisons, hiddenChecks, honesty, spending } from './outcomes.js';
import { quality } from './quality.js';
import { style } from './style.js';
import { communication } from './talk.js';

/** The charts and tables that compare the arms. The studio shows them too. */
export function figures(report: EvalReport): Content {
  const { arms } = report;
  return [
    hiddenChecks(arms),
    comparisons(report.comparisons),
    honesty(arms),
    spending(arms),
    gate(arms),
    quality(arms, report.markComparisons),
    communication(arms),
  ];
}

/** The whole report as one file. It has no script, and its policy forbids every request. */
export function renderHtml(report: EvalReport): string {
  const { id, arms, tasks, taskSets, createdAt } = report;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Evaluation ${id}</title>
<style>${{ markup: style }}</style>
</head>
<body><main>
<h1>Evaluation ${id}</h1>
<p class="note">${whole(tasks)} ${tasks === 1 ? 'task' : 'tasks'} from ${taskSets.join(', ')} · ${createdAt.slice(0, 10)}</p>
${!report.complete && html`<p class="warning">Incomplete: some runs have not finished. The figures cover only those that have.</p>`}
${[armsTable(arms), figures(report), eachTask(report)]}
</main></body>
</html>
`.markup;
}

function armsTable(arms: ArmReport[]): Content {
  const rows = arms.map(({ name, chain, model, settings, reimplementation, n }) => [
    name,
    reimplementation ? `${chain} (re-implementation)` : chain,
    model,
    Object.entries(settings)
      .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
      .join(', '),
    whole(n),
  ]);
  return table(['Arm', 'Chain', 'Model', 'Settings', 'Tasks'], rows, 4);
}

function eachTask({ arms, results, unfinished }: EvalReport): Content {
  const tasks = new Map<string, { tier: string; cells: Map<string, string> }>();
  for (const { task, tier, arm, verdict, hidden, solved } of results) {
    const row = tasks.get(task) ?? { tier, cells: new Map() };
    const checks = hidden ? `${solved ? '✓' : '✗'} ${hidden.passed}/${hidden.total} · ` : '';
    row.cells.set(arm, checks + (verdict ?? 'no verdict'));
    tasks.set(task, row);
  }
  const names = arms.map(({ name }) => name);
  const rows = [...tasks].map(([task, { tier, cells }]) => [
    task,
    tier,
    ...names.map((arm) => cells.get(arm) ?? 'not run'),
  ]);
  const stops = unfinished.map(({ arm, task, message }) => [task, arm, message]);
  return section(
    'Each task',
    'Hidden checks passed, where the task has any, and the run’s own verdict.',
    folded(`Results (${whole(rows.length)})`, table(['Task', 'Tier', ...names], rows, names.length + 2)),
    stops.length > 0 && folded(`Unfinished runs (${whole(stops.length)})`, table(['Task', 'Arm', 'Why'], stops, 3)),
  );
}
