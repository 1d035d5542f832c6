import { shareOf } from '../../../papers/statistics.js';
import { sumOf } from '../gate-counts.js';
import type { ArmReport } from '../results.js';
import { rateText, whole } from './figures.js';
import { type Content, section, table } from './markup.js';

export function gate(arms: ArmReport[]): Content {
  const rows = arms.flatMap(({ name, gate }) =>
    (gate ? [sumOf('all', gate.subtasks), ...gate.subtasks] : []).map((row) => [
      ...[name, row.subtask, whole(gate?.runs ?? 0), rateText(shareOf(row.triggered, row.replies))],
      ...[row.askedAgain, row.replaced, row.unmeasured].map(whole),
    ]),
  );
  if (rows.length === 0) return false;
  return section(
    'The gate',
    'Of the replies that it scored, those on which it triggered. The model is asked again only if the look-up found something.',
    table(['Arm', 'Subtask', 'Runs', 'Triggered', 'Asked again', 'Second kept', 'Unmeasured'], rows, 2),
  );
}
