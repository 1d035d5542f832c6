import { join } from 'node:path';
import { SurefootError } from '../core/error.js';
import type { Recorded } from '../core/events.js';
import { hashValue } from '../core/hash.js';
import type { Model, ModelProfile } from '../core/model.js';
import type { Workspace } from '../core/snapshot.js';
import type { Task } from '../core/task.js';
import type { Store } from '../journal/store.js';
import { openModel } from '../models/open.js';
import { openWorkspace } from '../project/workspace.js';
import type { Checker } from '../proof/checker.js';
import { createChecker } from '../proof/checker.js';
import { openSandbox } from '../sandbox/open.js';
import { modelForRole } from '../settings/settings.js';
import { requirePrices } from './effects/budget.js';
import { extensions, type Opened } from './extension.js';
import { applyFitness, noteFitness } from './fitness.js';
import type { Host } from './host.js';
import type { Definition } from './job.js';
import { withAttachments } from './start/attach.js';

/** Everything outside the process that a run needs, opened and ready. */
export interface World {
  task: Task;
  workspace: Workspace;
  checker: Checker;
  extensions: Opened[];
  modelFor(role: string): Model;
  /** Keeps what a finished run showed of each model. */
  learnFrom(events: Recorded[]): Promise<void>;
  close(): Promise<void>;
}

/** The share of a window that the requirement may take. It is never shortened, and code and reply need the rest. */
const requirementShare = 0.6;

/** The cheap things open first, so that nobody waits for a download only to hear that the sandbox is missing. */
export async function openWorld(
  task: Task,
  roles: string[],
  { settings, chain }: Definition,
  store: Store,
  host: Host,
): Promise<World> {
  const { blobs } = store;
  const workspace = openWorkspace(blobs, task.repo?.base);
  const sandbox = await openSandbox(settings.sandbox, settings.allowHosts);
  const cacheDir = join(host.home, 'cache');
  const opening = { task, settings, chain, store, host, sandbox, cacheDir };
  const added: Opened[] = [];
  const checker = createChecker({
    ...task,
    challengeMs: settings.challengeTime,
    sandbox,
    workspace: withAttachments(workspace, task, blobs),
    blobs,
    cacheDir,
  });
  const opened = new Map<string, Model>();
  const began = new Map<Model, ModelProfile>();
  const close = async (): Promise<void> => {
    await Promise.allSettled([
      checker.close(),
      ...added.map((extension) => extension.close?.()),
      ...[...opened.values()].map((model) => model.close()),
    ]);
  };
  const choiceOf = (role: string): string => hashValue(modelForRole(settings, role));

  try {
    for (const { open } of extensions) if (open) added.push(await open(opening));
    await checker.prepare(task.target.language);
    const { home, env, signal, onEvent: onProgress } = host;
    for (const role of roles) {
      if (opened.has(choiceOf(role))) continue;
      const open = host.openModel ?? openModel;
      const model = await open(modelForRole(settings, role), { home, env, signal, onProgress });
      opened.set(choiceOf(role), model);
      // Whoever supplies the models, as an evaluation does, wants every run to start alike.
      if (host.openModel) continue;
      const message = await applyFitness(model.profile, modelForRole(settings, role), store.records);
      if (message) onProgress?.({ type: 'notice', message });
      began.set(model, { ...model.profile });
    }
    requirePrices(settings, [...opened.values()]);
    for (const model of opened.values()) await requireRoom(model, task);
  } catch (error) {
    await close();
    throw error;
  }
  const [first] = [...opened.values()] as [Model];
  return {
    task,
    workspace,
    checker,
    extensions: added,
    modelFor: (role) => opened.get(choiceOf(role)) ?? first,
    async learnFrom(events) {
      for (const [model, profile] of began) await noteFitness(profile, model.profile, events, store.records);
    },
    close,
  };
}

async function requireRoom(model: Model, { requirement }: Task): Promise<void> {
  const { window, spec } = model.profile;
  const tokens = await model.count([{ role: 'user', content: requirement }]);
  if (tokens <= window * requirementShare) return;
  const message = `The requirement takes ${tokens} tokens, too many for the ${window}-token window of ${spec}.`;
  throw new SurefootError('usage', message, { hint: 'Shorten it, or use a larger --window or another model.' });
}
