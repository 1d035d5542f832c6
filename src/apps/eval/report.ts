import { resolve } from 'node:path';
import { SurefootError } from '../../core/error.js';
import { type Hash, hashValue } from '../../core/hash.js';
import { type HostOptions, hostOf, withStore } from '../../run/host.js';
import { type Kept, readFolder, resultKey } from './folder.js';
import { publish } from './publish.js';
import type { ArmRecord, EvalReport } from './results.js';
import { type Selection, selectTasks } from './select.js';
import { summarise } from './summarise.js';

/** A report from results folders alone: no model, task set or journal is needed. Files are written only to `out`. */
export async function reportOn(
  dirs: string[],
  options: HostOptions & Selection & { out?: string } = {},
): Promise<EvalReport & { out?: string }> {
  const host = hostOf(options);
  const kept = merge(await Promise.all(dirs.map((dir) => readFolder(resolve(host.cwd, dir)))));
  if (kept.results.length === 0) {
    throw new SurefootError('usage', 'There are no results yet.', { hint: 'Run "surefoot eval" first.' });
  }
  // Of a task that was edited, the latest version counts.
  const latest = new Map(kept.results.map((result) => [result.task, { ...result, id: result.task }]));
  const hashes = selectTasks([...latest.values()], options).map(({ taskHash }) => taskHash);
  const report = reportOf(kept, hashes);
  if (options.out === undefined) return report;
  const out = resolve(host.cwd, options.out);
  const own = { ...report, id: `r${hashValue([report.id, out]).slice(0, 9)}` };
  await withStore(host, (store) => publish(own, out, store));
  return { ...own, out };
}

/** Several folders as one, under the first one's id. Where two hold the same result, the earlier folder's counts. */
export function merge(folders: Kept[]): Kept {
  const [first] = folders as [Kept];
  const arms = new Map<string, ArmRecord>();
  for (const arm of folders.flatMap(({ head }) => head.arms)) {
    if ((arms.get(arm.name) ?? arm).fingerprint !== arm.fingerprint) {
      throw new SurefootError('usage', `Two different arms are named "${arm.name}".`, {
        hint: 'Leave one of them out, or run it under another name with --arm.',
      });
    }
    arms.set(arm.name, arm);
  }
  const all = folders.toReversed().flatMap(({ results }) => results);
  const taskSets = [...new Set(folders.flatMap(({ head }) => head.taskSets))];
  return {
    head: { ...first.head, taskSets, arms: [...arms.values()] },
    results: [...new Map(all.map((result) => [resultKey(result), result])).values()],
  };
}

/** The report on the tasks with these hashes. */
export function reportOf({ head, results: all }: Kept, tasks: Hash[]): EvalReport {
  const byKey = new Map(all.map((result) => [resultKey(result), result]));
  const results = tasks.flatMap((taskHash) =>
    head.arms.flatMap(({ name }) => byKey.get(resultKey({ arm: name, taskHash })) ?? []),
  );
  const { id, createdAt, taskSets } = head;
  const complete = results.length === tasks.length * head.arms.length;
  return {
    id,
    createdAt,
    taskSets,
    tasks: tasks.length,
    complete,
    ...summarise(head.arms, results),
    unfinished: [],
    // Their sums are in `arms`, and they are most of a result's size.
    results: results.map(({ metrics: _metrics, communication: _communication, ...result }) => result),
  };
}
