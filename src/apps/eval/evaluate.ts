import { existsSync, realpathSync } from 'node:fs';
import { basename, extname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SurefootError } from '../../core/error.js';
import { hashValue } from '../../core/hash.js';
import { type HostOptions, hostOf, withStore } from '../../run/host.js';
import { openSandbox } from '../../sandbox/open.js';
import type { SettingsInput } from '../../settings/settings.js';
import { type Arm, type ArmSpec, resolveArms } from './arms.js';
import { createExecutor } from './executor.js';
import { type Kept, openFolder, peekFolder, readFolder, resultKey } from './folder.js';
import { createExaminer } from './hidden.js';
import { embedderFor } from './measure.js';
import { publish } from './publish.js';
import { remeasure } from './remeasure.js';
import { merge, reportOf } from './report.js';
import type { EvalReport } from './results.js';
import { type EvalEvent, type Pending, schedule } from './schedule.js';
import { type Selection, selectTasks } from './select.js';
import { type EvalTask, readTasks } from './tasks.js';

export interface EvalOptions extends HostOptions, Selection {
  /** By default one arm, with the shared settings. */
  arms?: ArmSpec[];
  /** What all arms share. */
  settings?: SettingsInput;
  /** The results folder. What it already holds is not done again. */
  out?: string;
  /** Other results folders, whose arms join the report without being run. */
  baselines?: string[];
  /** How many runs go on at once. */
  jobs?: number;
  cache?: boolean;
  /** False leaves out C, E, K and Q. They can be added later. */
  metrics?: boolean;
  /** The embedding model for K, or `none`. */
  embedder?: string;
  onProgress?(event: EvalEvent): void;
}

const starterSet = fileURLToPath(new URL('../../../tasks/starter.jsonl', import.meta.url));

/** Runs each arm on the same tasks. It throws only where nothing was started; otherwise `complete` tells. */
export async function evaluate(taskSets: string[], options: EvalOptions = {}): Promise<EvalReport & { out: string }> {
  const host = hostOf(options);
  const files = taskSets.length > 0 ? taskSets.map((path) => resolve(host.cwd, path)) : [starterSet];
  const tasks = selectTasks(await readTasks(files), options);
  const arms = await resolveArms(options.arms ?? [], options.settings ?? {}, host);
  refuseLeaks(files, arms);
  if (options.cache && host.executor) {
    throw new SurefootError('usage', 'Workers do not use the reply cache.', { hint: 'Leave out --cache.' });
  }
  if (host.executor && arms.some(({ agent }) => agent)) {
    throw new SurefootError('usage', 'Workers run no outside agent.', { hint: 'Run it without the queue.' });
  }
  const dir = resolve(host.cwd, options.out ?? `eval-${basename(files[0] ?? '', extname(files[0] ?? ''))}`);
  const { baselines, ...before } = await refuseConflicts(dir, arms, options);
  const sandbox = await openSandbox(arms.every((arm) => arm.definition.settings.sandbox === 'none') ? 'none' : 'auto');

  return withStore(host, async (store) => {
    const { signal } = host;
    const { jobs = 1, cache = false, metrics = true, onProgress: tell = () => {} } = options;
    const cacheDir = join(host.home, 'cache');
    const executor = createExecutor(store, host);
    const examiner = createExaminer({ sandbox, cacheDir, signal });
    const opened: ({ close(): Promise<void> } | null)[] = [executor, examiner];
    try {
      const toRun = new Set(pendingOf(tasks, arms, [before, ...baselines]).map(({ arm }) => arm));
      for (const arm of toRun) await executor.prepare(arm.definition);
      const embedder = metrics ? await embedderFor(options.embedder, host) : null;
      opened.push(embedder);
      const folder = await openFolder(dir);
      opened.push(folder);
      enrol(arms, folder);
      folder.head.taskSets = [...new Set([...folder.head.taskSets, ...files.map((file) => basename(file))])];
      await folder.saveHead();

      const tools = metrics ? { sandbox, embedder, cacheDir, signal } : undefined;
      const shop = { dir, folder, store, executor, examiner, tools, jobs, cache, signal, tell };
      const pending = pendingOf(tasks, arms, [folder, ...baselines]);
      const total = tasks.length * arms.length;
      tell({ type: 'planned', total, kept: total - pending.length });
      const unfinished = await schedule(pending, shop);
      await remeasure(tasks, shop);

      const complete = pendingOf(tasks, arms, [folder, ...baselines]).length === 0;
      const hashes = tasks.map(({ hash }) => hash);
      const report = { ...reportOf(merge([folder, ...baselines]), hashes), complete, unfinished };
      // A report on some of the folder's tasks stands beside the report on all of them, not in its place.
      const chosen = new Set(tasks.map(({ id }) => id));
      if (folder.results.some(({ task }) => !chosen.has(task)))
        report.id = `r${hashValue([report.id, hashes]).slice(0, 9)}`;
      await publish(report, dir, store);
      return { ...report, out: dir };
    } finally {
      await Promise.allSettled(opened.map((one) => one?.close()));
    }
  });
}

/** Reads the results folder and the baselines, and throws if one of these arms' names means something else there. */
export async function refuseConflicts(
  dir: string,
  arms: Arm[],
  options: EvalOptions,
): Promise<Kept & { baselines: Kept[] }> {
  const { cwd } = hostOf(options);
  const baselines = await Promise.all((options.baselines ?? []).map((path) => readFolder(resolve(cwd, path))));
  const before = await peekFolder(dir);
  enrol(arms, before);
  merge([before, ...baselines]);
  return { ...before, baselines };
}

/** Task by task across the arms, so that what is done at any moment is paired. */
function pendingOf(tasks: EvalTask[], arms: Arm[], folders: Kept[]): Pending[] {
  const done = new Set(folders.flatMap(({ results }) => results.map(resultKey)));
  return tasks
    .flatMap((task) => arms.map((arm) => ({ arm, task })))
    .filter(({ arm, task }) => !done.has(resultKey({ arm: arm.record.name, taskHash: task.hash })));
}

/** Adds the arms to a folder's. One name never covers two different things. */
function enrol(arms: Arm[], { head, results }: Kept): void {
  for (const { record } of arms) {
    const kept = head.arms.find(({ name }) => name === record.name);
    if (!kept) head.arms.push({ ...record });
    else if (!results.some(({ arm }) => arm === record.name)) Object.assign(kept, record);
    else if (kept.fingerprint !== record.fingerprint) {
      const names = Object.keys({ ...kept.settings, ...record.settings });
      const changed = names.filter(
        (name) => JSON.stringify(kept.settings[name]) !== JSON.stringify(record.settings[name]),
      );
      const what = changed.length > 0 ? `other settings (${changed.join(', ')})` : 'another model, chain or prompt';
      throw new SurefootError('usage', `The results kept for the arm "${record.name}" were made with ${what}.`, {
        hint: 'Give the arm a new name with --arm NAME:chain=..., or name another folder with --out.',
      });
    }
  }
}

function refuseLeaks(files: string[], arms: Arm[]): void {
  for (const { definition, agent } of arms) {
    const { docs } = definition.settings;
    for (const folder of agent?.reads ?? (docs && existsSync(docs) ? [docs] : [])) {
      const exposed = files.find((file) => realpathSync(file).startsWith(join(realpathSync(folder), sep)));
      if (!exposed) continue;
      const place = agent ? `${folder}, which an agent reads` : 'the --docs folder';
      throw new SurefootError('usage', `${exposed} lies in ${place}, where a run could read its checks.`, {
        hint: 'Move the task set out of that folder.',
      });
    }
  }
}
