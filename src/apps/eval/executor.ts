import { rm } from 'node:fs/promises';
import { adjust } from '../../chain/adjust.js';
import { hashValue } from '../../core/hash.js';
import type { Model } from '../../core/model.js';
import type { RunResult } from '../../core/result.js';
import type { Task } from '../../core/task.js';
import type { Store } from '../../journal/store.js';
import { openModel } from '../../models/open.js';
import { checkSources } from '../../papers/gate/retrieval/index.js';
import { inScratch } from '../../project/scratch.js';
import { openWorkspace } from '../../project/workspace.js';
import { requirePrices } from '../../run/effects/budget.js';
import { execute } from '../../run/execute.js';
import type { Host } from '../../run/host.js';
import { createTask, type Definition, speakingRoles } from '../../run/job.js';
import { changeJob } from '../../run/start/change.js';
import { modelForRole } from '../../settings/settings.js';
import type { EvalJob } from './arms.js';
import type { Attempt } from './assess.js';
import { withReplyCache } from './cache.js';
import type { OutsideAgent } from './outside/agent.js';

export interface Executor {
  /** Throws if no run of this arm could start, before anything is spent. */
  prepare(definition: Definition): Promise<void>;
  /** Starts or continues the run. A run that was stopped resolves too. */
  run(job: EvalJob, signal: AbortSignal): Promise<RunResult>;
  /** Has another tool do the job, from its start, with the model that the Programmer would have. */
  runOutside(agent: OutsideAgent, job: EvalJob, signal: AbortSignal): Promise<Attempt>;
  close(): Promise<void>;
}

/** Runs jobs in this process, where each model is opened once for all runs, or through the host's own `executor`. */
export function createExecutor(store: Store, host: Host): Executor {
  const models = new Map<string, Promise<{ plain: Model; cached: Model }>>();
  const lend =
    (cache: boolean): typeof openModel =>
    async (choice, options) => {
      const key = hashValue(choice);
      const opening =
        models.get(key) ??
        (host.openModel ?? openModel)(choice, options).then((plain) => ({
          plain,
          cached: withReplyCache(plain, choice, store),
        }));
      models.set(key, opening);
      opening.catch(() => models.delete(key));
      const model = (await opening)[cache ? 'cached' : 'plain'];
      // A run narrows its window after an overflow, which must not handicap the runs after it.
      return { ...model, profile: { ...model.profile }, close: async () => {} };
    };

  return {
    async prepare(definition) {
      if (host.executor) return;
      const { home, env, signal, onEvent: onProgress } = host;
      checkSources({ ...definition.settings, env });
      for (const role of speakingRoles({ ...definition, chain: adjust(definition.chain, definition.settings) })) {
        const model = await lend(false)(modelForRole(definition.settings, role), { home, env, signal, onProgress });
        requirePrices(definition.settings, [model]);
      }
    },
    async run(job, signal) {
      const { run, out, definition, cache } = job;
      const started = (await store.events(run)).find((event) => event.type === 'run.started');
      // Left by a run that this store does not know.
      if (!started) await rm(out, { recursive: true, force: true });
      const task = started?.task ?? (await taskOf(job, store, host));
      return execute({ run, task, out, definition }, store, { ...host, signal, openModel: lend(cache) });
    },
    async runOutside(agent, job, signal) {
      const { attemptOutside } = await import('./outside/attempt.js');
      const choice = modelForRole(job.definition.settings, 'programmer');
      const model = await lend(false)(choice, { home: host.home, env: host.env, signal });
      return attemptOutside(agent, job, model, store.blobs, signal);
    },
    async close() {
      await Promise.allSettled([...models.values()].map(async (opening) => (await opening).plain.close()));
    },
  };
}

async function taskOf({ requirement, base, definition, out }: EvalJob, store: Store, host: Host): Promise<Task> {
  if (!base) return createTask(requirement, definition.settings);
  const workspace = openWorkspace(store.blobs);
  const { chain, language, testCmd } = definition.settings;
  // Not in the results folder, where git's ignore rules would hide it. Once pinned, it is read from the store.
  return inScratch(async (repo) => {
    await workspace.checkout(await workspace.write({}, Object.entries(base)), repo);
    const options = { repo, out, branch: false as const, settings: { chain, language, testCmd } };
    return (await changeJob(requirement, options, store, host)).task;
  });
}
