import { join } from 'node:path';
import { SurefootError } from '../core/error.js';
import { hashValue } from '../core/hash.js';
import type { Model } from '../core/model.js';
import type { Blobs, Workspace } from '../core/snapshot.js';
import type { Task } from '../core/task.js';
import { openModel } from '../models/open.js';
import { openSandbox } from '../sandbox/open.js';
import { createChecker } from '../verify/checker.js';
import { createWorkspace } from '../workspace/workspace.js';
import { requirePrices } from './budget.js';
import type { Host } from './host.js';
import { modelForRole, type Settings } from './settings.js';

/** Everything outside the process that a run needs, opened and ready. */
export interface World {
  task: Task;
  workspace: Workspace;
  checker: ReturnType<typeof createChecker>;
  modelFor(role: string): Model;
  close(): Promise<void>;
}

/** The share of a window that the requirement may take. It is never shortened, and code and reply need the rest. */
const requirementShare = 0.6;

/** The cheap things open first, so that nobody waits for a download only to hear that the sandbox is missing. */
export async function openWorld(
  task: Task,
  roles: string[],
  settings: Settings,
  blobs: Blobs,
  host: Host,
): Promise<World> {
  const workspace = createWorkspace(blobs);
  const sandbox = await openSandbox(settings.sandbox);
  const checker = createChecker({ task, sandbox, workspace, blobs, cacheDir: join(host.home, 'cache') });
  const opened = new Map<string, Model>();
  const close = async (): Promise<void> => {
    await Promise.allSettled([checker.close(), ...[...opened.values()].map((model) => model.close())]);
  };
  const choiceOf = (role: string): string => hashValue(modelForRole(settings, role));

  try {
    await checker.prepare(task.target.language);
    const { home, env, signal, onEvent: onProgress } = host;
    for (const role of roles) {
      if (opened.has(choiceOf(role))) continue;
      const open = host.openModel ?? openModel;
      opened.set(choiceOf(role), await open(modelForRole(settings, role), { home, env, signal, onProgress }));
    }
    requirePrices(settings, [...opened.values()]);
    for (const model of opened.values()) await requireRoom(model, task);
  } catch (error) {
    await close();
    throw error;
  }
  const [first] = [...opened.values()] as [Model];
  return { task, workspace, checker, modelFor: (role) => opened.get(choiceOf(role)) ?? first, close };
}

async function requireRoom(model: Model, { requirement }: Task): Promise<void> {
  const { window, spec } = model.profile;
  const tokens = await model.count([{ role: 'user', content: requirement }]);
  if (tokens <= window * requirementShare) return;
  const message = `The requirement takes ${tokens} tokens, too many for the ${window}-token window of ${spec}.`;
  throw new SurefootError('usage', message, { hint: 'Shorten it, or use a larger --window or another model.' });
}
