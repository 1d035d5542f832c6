import type { Recorded } from '../../core/events.js';
import { groupBy } from '../../papers/statistics.js';

/** What the gate did with the replies of one subtask. */
export interface GateCounts {
  subtask: string;
  replies: number;
  /** Those that came without token probabilities. */
  unmeasured: number;
  triggered: number;
  /** Of those, the ones for which something was found, so that the model was asked again. */
  askedAgain: number;
  /** Of those, the ones whose second reply was kept. */
  replaced: number;
}

export function gateCountsOf(events: Recorded[]): GateCounts[] {
  // After a resume with other settings a reply may have been scored twice; the later decision stands.
  const decisions = new Map(events.filter((event) => event.type === 'gate').map((event) => [event.key, event]));
  return addGateCounts(
    [...decisions.values()].map(({ subtask, u, outcome, sources }) => ({
      subtask,
      replies: 1,
      unmeasured: Number(u === null),
      triggered: Number(outcome !== 'let-through'),
      askedAgain: Number(sources !== undefined),
      replaced: Number(outcome === 'kept-second'),
    })),
  );
}

/** One row for each subtask, in the order of their first appearance. */
export function addGateCounts(rows: GateCounts[]): GateCounts[] {
  return [...groupBy(rows, ({ subtask }) => subtask)].map(([subtask, some]) => sumOf(subtask, some));
}

export function sumOf(subtask: string, rows: GateCounts[]): GateCounts {
  const sum = (name: Exclude<keyof GateCounts, 'subtask'>): number => rows.reduce((all, row) => all + row[name], 0);
  return {
    ...{ subtask, replies: sum('replies'), unmeasured: sum('unmeasured') },
    ...{ triggered: sum('triggered'), askedAgain: sum('askedAgain'), replaced: sum('replaced') },
  };
}
