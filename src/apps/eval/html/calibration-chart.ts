import type { Profile } from '../../../papers/gate/calibration/profile.js';
import { rocCurve } from '../../../papers/statistics.js';
import { percent, whole } from './figures.js';
import { type Content, html } from './markup.js';
import { colour, round, svg, text } from './svg.js';

const quarters = [0, 0.25, 0.5, 0.75, 1];
const bins = 32;
const [top, bottom] = [8, 228];
const colours = { correct: colour(0), wrong: colour(5) };

const line = (path: string, opacity: number): Content =>
  html`<path d="${path}" fill="none" stroke="currentColor" opacity="${opacity}"/>`;

/** The uncertainty of correct and wrong replies with the threshold, beside their ROC curve. */
export function calibrationChart(profile: Profile): string {
  const title = 'Uncertainty of correct and wrong replies with the threshold, and its ROC curve';
  return svg(title, bottom + 44, [distribution(profile), roc(profile)]);
}

/** Correct replies stand above the axis and wrong ones hang below it, each as a share of its own kind. */
function distribution({ scores, threshold }: Profile): Content {
  const [left, right, middle, reach] = [16, 520, 126, 96];
  const most = Math.max(threshold, scores.correct.at(-1) ?? 0, scores.wrong.at(-1) ?? 0) * 1.04 || 1;
  const x = (u: number): number => round(left + (u / most) * (right - left));
  const bars = (['correct', 'wrong'] as const).flatMap((kind) =>
    Array.from({ length: bins }, (_, bin) => {
      const inBin = scores[kind].filter((u) => Math.floor((u / most) * bins) === bin);
      return { kind, bin, share: inBin.length / (scores[kind].length || 1) };
    }),
  );
  const tallest = Math.max(...bars.map(({ share }) => share)) || 1;
  const flip = threshold > most * 0.75;
  return [
    html`<path d="M${x(threshold)} ${top}H${right}V${bottom}H${x(threshold)}" fill="${colours.wrong}" opacity="0.08"/>`,
    bars.map(({ kind, bin, share }) => {
      const height = round((share / tallest) * reach);
      const y = kind === 'correct' ? middle - 1 - height : middle + 1;
      return html`<rect x="${x((bin / bins) * most) + 1}" y="${y}" width="14" height="${height}" rx="1.5" fill="${colours[kind]}"><title>${percent(share)} of the ${kind} replies</title></rect>`;
    }),
    line(`M${left} ${middle}H${right}`, 0.5),
    line(`M${x(threshold)} ${top}V${bottom}`, 1),
    text(
      x(threshold) + (flip ? -8 : 8),
      top + 10,
      `threshold ${Number(threshold.toPrecision(4))}`,
      flip ? 'end' : 'start',
    ),
    text(right - 8, middle - 14, `${whole(scores.correct.length)} correct`, 'end'),
    text(right - 8, bottom - 12, `${whole(scores.wrong.length)} wrong`, 'end'),
    quarters.map((part) => text(x(part * most), bottom + 12, String(Number((part * most).toPrecision(2))), 'middle')),
    text((left + right) / 2, bottom + 32, 'uncertainty u', 'middle'),
  ];
}

function roc({ scores, threshold, recall }: Profile): Content {
  const x = (share: number): number => round(620 + share * (bottom - top));
  const y = (share: number): number => round(bottom - share * (bottom - top));
  const curve = rocCurve([
    ...scores.correct.map((u) => ({ u, correct: true })),
    ...scores.wrong.map((u) => ({ u, correct: false })),
  ]);
  if (curve.length === 0) return text(x(0.5), y(0.5), 'Only one kind: no ROC curve', 'middle');
  const points = curve.map((point) => `${x(point.falseAlarms)} ${y(point.recall)}`);
  const falseAlarms = scores.correct.filter((u) => u > threshold).length / scores.correct.length;
  return [
    quarters.map((part) => [
      line(`M${x(part)} ${top}V${bottom}M${x(0)} ${y(part)}H${x(1)}`, 0.14),
      text(x(part), bottom + 12, percent(part), 'middle'),
      text(x(0) - 6, y(part), percent(part), 'end'),
    ]),
    line(`M${x(0)} ${y(0)}L${x(1)} ${y(1)}`, 0.3),
    html`<path d="M${points.join('L')}" fill="none" stroke="${colours.correct}" stroke-width="2"/>`,
    html`<circle cx="${x(falseAlarms)}" cy="${y(recall ?? 0)}" r="5" fill="${colours.wrong}"/>`,
    text(x(0.5), bottom + 32, 'correct replies flagged', 'middle'),
    html`<g transform="translate(${x(0) - 56} ${y(0.5)}) rotate(-90)">${text(0, 0, 'wrong replies flagged', 'middle')}</g>`,
  ];
}
