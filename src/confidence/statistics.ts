export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Interpolates between neighbours, as NumPy and R do by default. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  const [below = Number.NaN, above = below] = sorted.slice(Math.floor(at));
  return below + (above - below) * (at - Math.floor(at));
}

/** One reply's uncertainty, and whether it turned out right. */
export interface Labelled {
  u: number;
  correct: boolean;
}

interface RocPoint {
  /** The share of correct replies that a threshold flags. */
  falseAlarms: number;
  /** The share of wrong replies that it flags. */
  recall: number;
}

/** From (0, 0) to (1, 1) as the threshold falls. Empty unless there are both correct and wrong replies. */
export function rocCurve(replies: readonly Labelled[]): RocPoint[] {
  const correct = replies.filter((reply) => reply.correct).length;
  const wrong = replies.length - correct;
  if (correct === 0 || wrong === 0) return [];
  const sorted = replies.toSorted((a, b) => b.u - a.u);
  const points = [{ falseAlarms: 0, recall: 0 }];
  let alarms = 0;
  for (const [index, reply] of sorted.entries()) {
    if (reply.correct) alarms++;
    if (sorted[index + 1]?.u === reply.u) continue;
    points.push({ falseAlarms: alarms / correct, recall: (index + 1 - alarms) / wrong });
  }
  return points;
}

/** The chance that a wrong reply is less sure than a correct one, a tie counting half. */
export function auroc(replies: readonly Labelled[]): number | null {
  const points = rocCurve(replies);
  if (points.length === 0) return null;
  const area = points.reduce((sum, point, index) => {
    const before = points[index - 1] ?? point;
    return sum + ((point.falseAlarms - before.falseAlarms) * (point.recall + before.recall)) / 2;
  }, 0);
  // Without the noise of the sum, equal areas compare as equal and none exceeds 1.
  return Number(area.toFixed(12));
}
