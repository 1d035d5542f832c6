import { shareOf } from '../../../papers/statistics.js';
import { sumOf } from '../../eval/gate-counts.js';
import type { ArmReport } from '../../eval/results.js';
import { rateText } from './eval-cells.js';
import { number } from './format.js';
import type { Style } from './style.js';
import { table } from './table.js';

/** Empty unless an arm has a gate. */
export function gateText(arms: ArmReport[], style: Style): string {
  const rows = arms.flatMap(({ name, gate }) => {
    if (!gate) return [];
    const { runs, subtasks } = gate;
    const all = sumOf('all', subtasks);
    return [all, ...(all.triggered > 0 ? subtasks : [])].map((row) => [
      ...(row === all ? [name, number(runs)] : ['', '']),
      row.subtask,
      rateText(shareOf(row.triggered, row.replies)),
      ...[row.askedAgain, row.replaced, row.unmeasured].map(number),
    ]);
  });
  if (rows.length === 0) return '';
  return table([['GATE', 'RUNS', 'SUBTASK', 'TRIGGERED', 'ASKED AGAIN', 'SECOND KEPT', 'UNMEASURED'], ...rows], style);
}
