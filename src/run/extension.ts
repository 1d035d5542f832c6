import { type ChainExtension, extendChains } from '../chain/registry.js';
import type { Effects } from '../core/effects.js';
import type { Model } from '../core/model.js';
import type { Task } from '../core/task.js';
import type { Store } from '../journal/store.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { addSettings, type SettingRules } from '../settings/schema.js';
import type { Recorder } from './effects/recorder.js';
import type { Host } from './host.js';
import type { Definition } from './job.js';

/** A run that is about to start or resume. All extensions get the same object, in the order of their registration. */
export interface Opening extends Definition {
  task: Task;
  store: Store;
  host: Host;
  sandbox: Sandbox;
  cacheDir: string;
}

export interface Opened {
  effects(recorder: Recorder, modelFor: (role: string) => Model): Partial<Effects>;
  close?(): Promise<void>;
}

/** A feature that the core does not know. Its types join `Effects`, `AddedEvents` and the like by declaration merging. */
export interface Extension extends ChainExtension {
  settings?: SettingRules;
  /** Called before any model is opened. A `usage` error starts no run. */
  open?(run: Opening): Promise<Opened>;
}

export const extensions: Extension[] = [];

export function register(extension: Extension): void {
  extensions.push(extension);
  extendChains(extension);
  addSettings(extension.settings ?? {});
}
