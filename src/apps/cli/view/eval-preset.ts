import { published } from '../../../papers/gate/calibration/profile.js';
import type { PresetThresholds } from '../../eval/preset/thresholds.js';
import type { ArmReport, EvalReport } from '../../eval/results.js';
import { headingOf } from './eval.js';
import { meanText, tokensText } from './eval-cells.js';
import { gateText } from './eval-gate.js';
import { embedderText, markComparisonsText, qualityText } from './eval-quality.js';
import { duration, number, plural, shellPath } from './format.js';
import { oneLine, type Style } from './style.js';
import { table } from './table.js';

/** The paper's rows, in its order. */
const methods = new Map([
  ['single', 'GPT-Engineer*'],
  ['sop', 'MetaGPT*'],
  ['chatdev', 'ChatDev*'],
  ['ua-chatdev', 'UA-ChatDev*'],
]);
const nameOf = ({ name, reimplementation }: ArmReport): string =>
  methods.get(name) ?? `${name}${reimplementation ? '*' : ''}`;

/** UA-ChatDev's three tables. */
export function presetText(
  report: EvalReport & { out: string },
  thresholds: PresetThresholds,
  cwd: string,
  style: Style,
): string {
  const ablated = report.arms.filter(({ chain }) => chain === 'ua-chatdev');
  const compared = [
    ...[...methods.keys()].flatMap((method) => report.arms.filter(({ name }) => name === method)),
    ...report.arms.filter((arm) => !methods.has(arm.name) && !ablated.includes(arm)),
  ];
  const againstOff = report.markComparisons.filter(
    ({ a, b }) => a === 'gate-off' && ablated.some(({ name }) => name === b),
  );
  const sizes = compared.map((arm) => [
    ...[nameOf(arm), number(arm.n), meanText(arm.durationMs, arm, duration), tokensText(arm)],
    ...[meanText(arm.scores.files, arm), meanText(arm.scores.lines, arm)],
  ]);
  const titled = (title: string, body: string): string => `${style.bold(title)}\n${body || 'Not measured.'}`;
  const notes = [
    '* Re-implementations, not the original tools: the arms single, sop, chatdev and ua-chatdev.',
    'Brackets hold 95% intervals. Other figures are means for a task; times are of runs with no cached reply.',
    embedderText(report.arms),
  ];
  return [
    style.bold(headingOf(report)),
    titled('1. Quality', qualityText(compared, nameOf, style)),
    titled('2. Software statistics', table([['ARM', 'N', 'TIME', 'TOKENS', 'FILES', 'LINES'], ...sizes], style)),
    titled('3. Ablation of the gate', qualityText(ablated, nameOf, style)),
    markComparisonsText(againstOff, style),
    gateText(ablated, style),
    titled(
      oneLine(`Thresholds of ${thresholds.estimator}, from ${plural(thresholds.tasks, 'other task')}`),
      thresholdsText(thresholds, style),
    ),
    style.dim(notes.filter(Boolean).join('\n')),
    `The results and the report are in ${shellPath(report.out, cwd)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function thresholdsText({ subtasks }: PresetThresholds, style: Style): string {
  if (subtasks.length === 0) return '';
  const rows = subtasks.map(({ subtask, n, correct, threshold, calibrated, auroc, lengthAuroc, recall }) => [
    ...[subtask, number(n), number(correct), calibrated ? threshold.toPrecision(3) : `${threshold} (default)`],
    ...[auroc, lengthAuroc, recall].map((share) => share?.toFixed(2) ?? '-'),
  ]);
  const headings = ['SUBTASK', 'N', 'CORRECT', 'THRESHOLD', 'AUROC', 'OF LENGTH', 'RECALL'];
  const note = `A subtask with fewer than ${published.fewestCorrect} correct replies keeps the default, ${published.defaultThreshold}.`;
  return `${table([headings, ...rows], style)}\n${style.dim(note)}`;
}
