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

/** `count` of `n`, with the 95% Wilson interval. The fractions are null when `n` is 0. */
export interface Rate {
  count: number;
  n: number;
  rate: number | null;
  low: number | null;
  high: number | null;
}

/** A mean over the `n` tasks on which it was measured. */
export interface Mean {
  mean: number | null;
  n: number;
}

/** The normal quantile for 95%. */
const z = 1.959963984540054;

export function rateOf(outcomes: boolean[]): Rate {
  return shareOf(outcomes.filter(Boolean).length, outcomes.length);
}

export function shareOf(count: number, n: number): Rate {
  return n === 0 ? { count, n, rate: null, low: null, high: null } : { count, n, ...wilson(count, n) };
}

export function wilson(count: number, n: number): { rate: number; low: number; high: number } {
  const centre = (count + (z * z) / 2) / (n + z * z);
  const half = (z * Math.sqrt((count * (n - count)) / n + (z * z) / 4)) / (n + z * z);
  return { rate: count / n, low: count === 0 ? 0 : centre - half, high: count === n ? 1 : centre + half };
}

/** What was not measured is left out. */
export function meanOf(values: (number | null | undefined)[]): Mean {
  const known = values.filter((value) => typeof value === 'number');
  const n = known.length;
  return { mean: n === 0 ? null : known.reduce((sum, value) => sum + value, 0) / n, n };
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
