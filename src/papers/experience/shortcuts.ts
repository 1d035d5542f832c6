import { cosine } from '../embeddings/index.js';

type Vector = ArrayLike<number>;

/** From 0 to 1, so that two negative cosines never multiply to a high value. */
const closeness = (a: Vector, b: Vector): number => (1 + cosine(a, b)) / 2;

/**
 * Co-memorizing: a node is worth nothing if it does not run, and otherwise its closeness to the task times its
 * closeness to the final code. Values are scaled so that the final code has 1, since how close code can come to
 * prose depends on the encoder. A node that was never run has no value, which is not a zero.
 */
export function nodeValues(path: { runs: boolean | null; vector: Vector }[], task: Vector): (number | null)[] {
  const final = path.at(-1)?.vector ?? [];
  const worth = (vector: Vector): number => closeness(vector, task) * closeness(vector, final);
  return path.map(({ runs, vector }) => (runs === null ? null : runs ? worth(vector) / worth(final) : 0));
}

interface Shortcut {
  /** Places on the path. */
  from: number;
  to: number;
  gain: number;
}

export interface ShortcutRule {
  minGain: number;
  /** Also join neighbours, so that a program which was right at once is remembered too. */
  adjacent: boolean;
}

export const defaultRule: ShortcutRule = { minGain: 0.9, adjacent: false };

/** Every pair of non-adjacent nodes whose gain in value reaches the threshold. */
export function shortcutsOf(values: (number | null)[], { minGain, adjacent }: ShortcutRule): Shortcut[] {
  return values.flatMap((before, from) =>
    values.flatMap((after, to) => {
      if (before === null || after === null || to - from < (adjacent ? 1 : 2)) return [];
      const gain = Number((after - before).toFixed(4));
      return gain >= minGain ? [{ from, to, gain }] : [];
    }),
  );
}
