import type { Calibration } from '../../../papers/gate/calibration/calibrate.js';
import type { LabelSource, Profile } from '../../../papers/gate/calibration/profile.js';
import { published } from '../../../papers/gate/calibration/profile.js';
import { groupBy } from '../../../papers/statistics.js';
import { indent, number, plural } from '../view/format.js';
import { oneLine, type Style } from '../view/style.js';
import { table } from '../view/table.js';

const headings = ['ESTIMATOR', 'N', 'THRESHOLD', 'AUROC', 'RECALL', 'TRIGGERS', ''];
const labelNames: Record<LabelSource, string> = {
  'next-subtask': 'the following subtask',
  'hidden-checks': 'hidden checks',
};

const percent = (share: number | null): string => (share === null ? '-' : `${Math.round(share * 100)}%`);

export function calibrationText(
  { labels, runs, skipped, profiles, saved }: Calibration,
  { dryRun, tasks }: { dryRun?: boolean; tasks?: string[] },
  style: Style,
): string {
  const reasons = [
    [skipped.unmeasured, 'without token probabilities'],
    [skipped.unlabelled, 'that nothing judged'],
    [skipped.repeated, 'that repeat a reply already counted'],
  ] as const;
  const leftOut = reasons.filter(([count]) => count > 0).map(([count, why]) => `${number(count)} ${why}`);
  const spared = profiles.length - saved;
  const notes = [
    `Read ${plural(runs, 'run')}.${leftOut.length > 0 ? ` Replies left out: ${leftOut.join('; ')}.` : ''}`,
    labels === 'hidden-checks' &&
      skipped.unlabelled > 0 &&
      !tasks &&
      'Only delivered code was labelled, which favours correct replies. Add --tasks to judge the rest.',
    profiles.length === 0 && 'There is no labelled reply with token probabilities, so nothing was calibrated.',
    profiles.length > 0 && (dryRun ? 'Nothing was kept.' : `Kept ${plural(saved, 'profile')}.`),
    !dryRun && spared > 0 && `${number(spared)} with too few replies did not replace calibrated ones.`,
  ];
  return [profilesText(profiles, style), notes.filter(Boolean).join('\n')].filter(Boolean).join('\n\n');
}

/** One table for each model, chain, subtask and source of labels, the best estimator first. */
export function profilesText(profiles: Profile[], style: Style, origin = ''): string {
  const titleOf = ({ model, chain, subtask, labels }: Profile): string =>
    oneLine(`${model}, chain ${chain}, subtask ${subtask}, labelled by ${labelNames[labels]}${origin}`);
  return [...groupBy(profiles, titleOf)]
    .map(([title, group]) => {
      const rows = [headings, ...group.toSorted((a, b) => (b.auroc ?? 0) - (a.auroc ?? 0)).map(cellsOf)];
      return `${style.bold(title)}\n${indent([table(rows, style), ...caveats(group)].join('\n'), 2)}`;
    })
    .join('\n\n');
}

function cellsOf({ estimator, n, threshold, calibrated, auroc, lengthAuroc, recall, triggerRate }: Profile): string[] {
  const beaten = auroc !== null && lengthAuroc !== null && auroc <= lengthAuroc;
  return [
    oneLine(estimator),
    number(n),
    threshold.toFixed(3) + (calibrated ? '' : '*'),
    auroc?.toFixed(2) ?? '-',
    percent(recall),
    percent(triggerRate),
    estimator === 'length' ? 'the control' : beaten ? 'no better than length' : '',
  ];
}

function caveats(group: Profile[]): string[] {
  const short = group.filter(({ calibrated }) => !calibrated).map(({ scores }) => scores.correct.length);
  const needed = `it takes ${published.fewestCorrect} correct replies, and there are ${Math.max(...short)}`;
  return [
    ...(short.length > 0 ? [`* The default, not calibrated: ${needed}.`] : []),
    ...(group.some(({ auroc }) => auroc === null) ? ['An AUROC needs both correct and wrong replies.'] : []),
  ];
}
