import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import writeFileAtomic from 'write-file-atomic';
import { SurefootError } from '../../../core/error.js';
import { hashValue } from '../../../core/hash.js';
import { type PoolEntry, readPool } from '../../../papers/gate/calibration/pool-file.js';
import { type HostOptions, hostOf, withStore } from '../../../run/host.js';
import { openSandbox } from '../../../sandbox/open.js';
import type { SettingsInput } from '../../../settings/settings.js';
import { resolveArms } from '../arms.js';
import { createExecutor } from '../executor.js';
import { type Selection, selectTasks } from '../select.js';
import { type EvalTask, readTasks } from '../tasks.js';
import { samplesOf } from './pool-samples.js';

interface PoolOptions extends HostOptions, Selection {
  /** Its chain is one `sample` step over a `write` and a step named `check`. */
  settings: SettingsInput & { chain: string };
  /** How many tasks are worked on at once. */
  jobs?: number;
  onEntry?(entry: PoolEntry, left: number): void;
}

/** Adds the tasks that the pool in `file` lacks. A task that was begun on this machine goes on from its journal. */
export async function recordPool(taskSet: string, file: string, options: PoolOptions): Promise<PoolEntry[]> {
  const host = hostOf(options);
  const path = resolve(host.cwd, file);
  const usable = (await readTasks([resolve(host.cwd, taskSet)])).filter(({ base, checks }) => !base && checks.length);
  const [arm] = await resolveArms([], options.settings, host);
  if (!arm) throw new Error('The settings gave no arm.');
  const { model, fingerprint } = arm.record;
  const pool = await readPool(path);
  if (pool.some((entry) => entry.fingerprint !== fingerprint)) {
    throw new SurefootError('usage', `${file} was recorded with another model, prompt or settings.`, {
      hint: 'Continue it with the same ones, or name a new file.',
    });
  }
  const tasks = selectTasks(usable, options).filter(({ hash }) => !pool.some(({ taskHash }) => taskHash === hash));
  if (tasks.length === 0) return pool;
  await mkdir(dirname(path), { recursive: true });
  const sandbox = await openSandbox(arm.definition.settings.sandbox);

  return withStore(host, async (store) => {
    const executor = createExecutor(store, host);
    const scratch = await mkdtemp(join(tmpdir(), 'surefoot-pool-'));
    const failed = new AbortController();
    const signal = AbortSignal.any([host.signal, failed.signal]);
    const bench = { blobs: store.blobs, sandbox, cacheDir: join(host.home, 'cache'), signal };
    let left = tasks.length;

    const record = async (task: EvalTask): Promise<void> => {
      signal.throwIfAborted();
      const run = `pool-${hashValue([task.hash, fingerprint]).slice(0, 12)}`;
      const definition = { ...arm.definition, settings: { ...arm.definition.settings, language: task.language } };
      const job = { run, requirement: task.requirement, definition, out: join(scratch, run), cache: true };
      const { stop, report } = await executor.run(job, signal);
      if (!report) throw new SurefootError('interrupted', `Task ${task.id}: ${stop?.message}`, { hint: stop?.hint });
      const samples = await samplesOf(task, await store.events(run), bench);
      const { id, hash, tier, split } = task;
      const entry: PoolEntry = { format: 1, task: id, taskHash: hash, tier, split, model, fingerprint, samples };
      pool.push(entry);
      await writeFileAtomic(path, pool.map((line) => `${JSON.stringify(line)}\n`).join(''));
      options.onEntry?.(entry, --left);
    };
    try {
      await pLimit(options.jobs ?? 1).map(tasks, (task) => record(task).catch((error: unknown) => failed.abort(error)));
      failed.signal.throwIfAborted();
      return pool;
    } finally {
      await executor.close();
      await rm(scratch, { recursive: true, force: true });
    }
  });
}
