import { SurefootError } from '../../core/error.js';
import { hashBytes } from '../../core/hash.js';
import { unknownName } from '../../core/schema.js';
import { groupBy } from '../../papers/statistics.js';

const filters = ['tier', 'split', 'language', 'id'] as const;
type Filter = (typeof filters)[number];
type Labelled = Partial<Record<Filter, string>> & { id: string; tier: string };

export type Selection = Partial<Record<Filter, string[]>> & { sample?: number; sampleSeed?: number };

/**
 * The chosen tasks, in an order of which every start is a stratified sample. So an evaluation that is cut short
 * is still representative, and a larger sample holds the smaller one.
 */
export function selectTasks<Task extends Labelled>(tasks: Task[], selection: Selection): Task[] {
  const kept = filters.reduce((left, filter) => {
    const wanted = new Set(selection[filter]);
    const known = new Set(tasks.flatMap((task) => task[filter] ?? []));
    const unknown = [...wanted].find((name) => !known.has(name));
    if (unknown !== undefined) throw new SurefootError('usage', unknownName(filter, unknown, [...known]).trim());
    return wanted.size === 0 ? left : left.filter((task) => wanted.has(task[filter] ?? ''));
  }, tasks);
  if (kept.length === 0) throw new SurefootError('usage', 'No task passes every filter.', { hint: 'Leave one out.' });

  const lot = (name: string): number =>
    Number.parseInt(hashBytes(`${selection.sampleSeed ?? 0}:${name}`).slice(0, 12), 16);
  return [...groupBy(kept, (task) => task.tier)]
    .flatMap(([tier, members]) =>
      members
        .map((task) => ({ task, lot: lot(task.id) }))
        .sort((a, b) => a.lot - b.lot)
        .map(({ task }, rank) => ({ task, place: (rank + 0.5) / members.length, tie: lot(`${tier}:${rank}`) })),
    )
    .sort((a, b) => a.place - b.place || a.tie - b.tie)
    .slice(0, selection.sample)
    .map(({ task }) => task);
}
