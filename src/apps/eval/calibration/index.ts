import { join, resolve } from 'node:path';
import { SurefootError } from '../../../core/error.js';
import type { Store } from '../../../journal/store.js';
import { type CalibrateOptions, type Calibration, calibrate } from '../../../papers/gate/calibration/calibrate.js';
import { type Host, type HostOptions, hostOf, withStore } from '../../../run/host.js';
import { openSandbox } from '../../../sandbox/open.js';
import { readFolder } from '../folder.js';
import { createExaminer } from '../hidden.js';
import { readTasks } from '../tasks.js';
import { byHiddenChecks, judgeOn } from './judge.js';

interface JournalOptions extends HostOptions, Omit<CalibrateOptions, 'labeller'> {
  /** Results folders of evaluations. With any, the labels are their hidden checks'. */
  results?: string[];
  /** Those evaluations' task sets, so that code which was not delivered can be judged too. */
  tasks?: string[];
  sandbox?: 'auto' | 'none';
}

/** What `surefoot calibrate` does. */
export function calibrateJournal(options: JournalOptions = {}): Promise<Calibration> {
  const host = hostOf(options);
  return withStore(host, async (store) => {
    if (options.results?.length) return againstHiddenChecks(store, host, options);
    if (!options.tasks?.length) return calibrate(store, options);
    throw new SurefootError('usage', 'Task sets are used only with the results of an evaluation.', {
      hint: 'Add --results with the folder that "surefoot eval" wrote.',
    });
  });
}

async function againstHiddenChecks(store: Store, host: Host, options: JournalOptions): Promise<Calibration> {
  const absolute = (paths: string[] = []): string[] => paths.map((path) => resolve(host.cwd, path));
  const results = (await Promise.all(absolute(options.results).map(readFolder))).flatMap((kept) => kept.results);
  const tasks = await readTasks(absolute(options.tasks));
  if (tasks.length === 0) return calibrate(store, { ...options, labeller: byHiddenChecks(results) });

  const sandbox = await openSandbox(options.sandbox ?? 'auto');
  const examiner = createExaminer({ sandbox, cacheDir: join(host.home, 'cache'), signal: host.signal });
  const labeller = byHiddenChecks(results, judgeOn(tasks, store, examiner));
  return calibrate(store, { ...options, labeller }).finally(examiner.close);
}
