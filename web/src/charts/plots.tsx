import type { ReactNode } from 'react';
import type { Profile } from '../../../src/papers/gate/calibration/profile.js';
import { rocCurve } from '../../../src/papers/statistics.js';
import { number, percent } from '../format.js';

const quarters = [0, 0.25, 0.5, 0.75, 1];
const bins = 32;

/** Correct replies stand above the axis and wrong ones hang below it, each as a share of its own kind. */
export function Distribution({ profile: { scores, threshold } }: { profile: Profile }): ReactNode {
  const [left, width, middle, reach] = [14, 572, 122, 96];
  const most = Math.max(threshold, scores.correct.at(-1) ?? 0, scores.wrong.at(-1) ?? 0) * 1.04 || 1;
  const x = (u: number): number => left + (u / most) * width;
  const sharesOf = (values: number[]): number[] => {
    const counts = new Array<number>(bins).fill(0);
    for (const bin of values.map((u) => Math.floor((u / most) * bins))) counts[bin] = (counts[bin] ?? 0) + 1;
    return counts.map((count) => count / (values.length || 1));
  };
  const shares = { correct: sharesOf(scores.correct), wrong: sharesOf(scores.wrong) };
  const tallest = Math.max(...shares.correct, ...shares.wrong) || 1;
  const flip = threshold > most * 0.75;
  return (
    <svg viewBox="0 0 600 262" role="img" aria-label="Uncertainty of correct and wrong replies, with the threshold">
      <rect className="flagged" x={x(threshold)} y="0" width={left + width - x(threshold)} height="226" />
      {(['correct', 'wrong'] as const).flatMap((kind) =>
        [...shares[kind].entries()].map(([bin, share]) => {
          const height = (share / tallest) * reach;
          const y = kind === 'correct' ? middle - 1 - height : middle + 1;
          return (
            <rect
              key={kind + bin}
              className={kind}
              x={left + (bin * width) / bins + 1}
              y={y}
              width={width / bins - 2}
              height={height}
              rx="2"
            >
              <title>{`${percent(share)} of the ${kind} replies`}</title>
            </rect>
          );
        }),
      )}
      <path className="axis" d={`M${left} ${middle}h${width}`} />
      <path className="threshold" d={`M${x(threshold)} 0v226`} />
      <text className="strong" x={x(threshold) + (flip ? -8 : 8)} y="15" textAnchor={flip ? 'end' : 'start'}>
        threshold {threshold.toFixed(2)}
      </text>
      <text className="correct" x={left + width - 8} y={middle - 10} textAnchor="end">
        {number(scores.correct.length)} correct
      </text>
      <text className="wrong" x={left + width - 8} y="216" textAnchor="end">
        {number(scores.wrong.length)} wrong
      </text>
      {quarters.map((part) => (
        <text key={part} x={x(part * most)} y="241" textAnchor="middle">
          {(part * most).toFixed(2)}
        </text>
      ))}
      <text x="300" y="258" textAnchor="middle">
        uncertainty u
      </text>
    </svg>
  );
}

export function Roc({ profile: { scores, threshold, recall } }: { profile: Profile }): ReactNode {
  const curve = rocCurve([
    ...scores.correct.map((u) => ({ u, correct: true })),
    ...scores.wrong.map((u) => ({ u, correct: false })),
  ]);
  if (curve.length === 0) return <p className="aside">A ROC curve needs both correct and wrong replies.</p>;
  const x = (share: number): number => 54 + share * 220;
  const y = (share: number): number => 226 - share * 220;
  const line = `M${curve.map((point) => `${x(point.falseAlarms)} ${y(point.recall)}`).join('L')}`;
  const falseAlarms = scores.correct.filter((u) => u > threshold).length / scores.correct.length;
  return (
    <svg viewBox="0 0 292 262" role="img" aria-label="ROC curve, with a dot at the threshold">
      {quarters.map((part) => (
        <g key={part}>
          <path className="grid" d={`M${x(part)} 6V226M54 ${y(part)}H274`} />
          <text x={x(part)} y="241" textAnchor="middle">
            {percent(part)}
          </text>
          <text x="48" y={y(part) + 4} textAnchor="end">
            {percent(part)}
          </text>
        </g>
      ))}
      <path className="area" d={`${line}V226Z`} />
      <path className="chance" d="M54 226L274 6" />
      <path className="curve" d={line} />
      <circle className="wrong" cx={x(falseAlarms)} cy={y(recall ?? 0)} r="5" />
      <text x="164" y="258" textAnchor="middle">
        correct replies flagged
      </text>
      <text transform="translate(10 116) rotate(-90)" textAnchor="middle">
        wrong replies flagged
      </text>
    </svg>
  );
}
