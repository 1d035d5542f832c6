import { resolve } from 'node:path';
import { loadChain } from '../chain/load.js';
import { SurefootError } from '../core/error.js';
import type { RunResult } from '../core/result.js';
import { newRunId } from '../journal/run-id.js';
import { checkOutput } from '../project/output.js';
import { loadSettings, overrideSettings, type SettingsInput } from '../settings/settings.js';
import { refuseUnbuildable } from './buildable.js';
import { definitionOf } from './definition.js';
import { execute } from './execute.js';
import { type HostOptions, hostOf, withStore } from './host.js';
import { resultOf } from './inspect.js';
import { seedFrom } from './seed.js';
import { createTask, defaultOut } from './task.js';

export interface RunOptions extends HostOptions {
  settings?: SettingsInput;
  /** The output folder: new or empty. By default a new one, named after the requirement. */
  out?: string;
}

export interface BuildOptions extends RunOptions {
  /** A folder whose code the new project starts from. It is only read. */
  from?: string;
}

/**
 * Turns a requirement into a checked project. It throws only where nothing was started;
 * a run that was stopped resolves too, with `verdict: null` and the reason in `stop`.
 */
export async function build(requirement: string, options: BuildOptions = {}): Promise<RunResult> {
  const host = hostOf(options);
  const settings = await loadSettings(options.settings ?? {}, host);
  const task = createTask(requirement, settings);
  const chain = loadChain(settings.chain, host.cwd);
  const out = options.out === undefined ? defaultOut(task.requirement, host.cwd) : resolve(host.cwd, options.out);
  await checkOutput(out);
  const { from } = options;
  refuseUnbuildable(task, chain, from);
  return withStore(host, async (store) => {
    const seed = from ? await seedFrom(from, host.cwd, store.blobs) : undefined;
    return execute({ run: newRunId(), task: { ...task, seed }, out, definition: { chain, settings } }, store, host);
  });
}

/** Continues a stopped run. Settings given here replace the stored ones, such as a cap that was reached. */
export async function resume(id: string, options: RunOptions = {}): Promise<RunResult> {
  const host = hostOf(options);
  return withStore(host, async (store) => {
    const summary = await store.summary(id);
    const events = await store.events(summary.run);
    // What a worker finished may not have been fetched yet.
    if (summary.status === 'finished' && !host.executor) {
      if (!options.feedback && resolve(host.cwd, options.out ?? summary.out) === summary.out)
        return resultOf(summary, events);
      throw new SurefootError('usage', `Run ${summary.run} has finished, and takes no feedback or other folder.`, {
        hint: `Its result is in ${summary.out}. Copy it from there, or go on with "surefoot change".`,
      });
    }

    const stored = await definitionOf(store.blobs, events);
    const settings = overrideSettings(stored.settings, options.settings ?? {}, host);
    const started = events.find((event) => event.type === 'run.started');
    if (!started) throw new SurefootError('usage', `Run ${summary.run} has no record of its start.`);
    const out = options.out === undefined ? summary.out : resolve(host.cwd, options.out);
    if (out !== summary.out) await checkOutput(out);
    const task = { ...started.task, testCommand: settings.testCmd };
    return execute({ run: summary.run, task, out, definition: { ...stored, settings } }, store, host);
  });
}
