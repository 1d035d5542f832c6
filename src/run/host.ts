import { resolve } from 'node:path';
import type { Recorded, StreamedText } from '../core/events.js';
import type { Progress } from '../core/model.js';
import type { RunResult } from '../core/result.js';
import { openStore } from '../journal/open.js';
import type { Store } from '../journal/store.js';
import type { openModel } from '../models/open.js';
import { homeFolder } from '../settings/settings.js';
import type { Consent } from './effects/install.js';
import type { Job } from './job.js';

export interface StoreOptions {
  /** Where state is kept. By default `SUREFOOT_HOME`, or the platform's data folder. */
  home?: string;
  env?: NodeJS.ProcessEnv;
}

export interface HostOptions extends StoreOptions {
  /** Where relative paths and `surefoot.yaml` are looked for. */
  cwd?: string;
  /** Stops the run, resumably. */
  signal?: AbortSignal;
  onEvent?(event: Recorded | StreamedText | Progress): void;
  /** Gets the run's id as soon as its start, or its resumption, is in the journal. */
  onStart?(run: string): void;
  /** Asked before third-party packages are installed, unless the setting `install` is on. Without it, none are. */
  consent?: Consent;
  /** Somebody is there to answer a role's question, so the run pauses for it. Otherwise it ends with the question. */
  attended?: boolean;
  /** Asked whether to attach these files, which the request names and the working folder holds. */
  offer?(paths: string[]): Promise<boolean>;
  /** For `resume`: the answer to a run that is paused for a person. The empty string approves. */
  feedback?: string;
  /** @internal Lets tests and evaluations supply models that are already open. */
  openModel?: typeof openModel;
  /** @internal Does the run somewhere else, such as on a worker, and delivers it here. */
  executor?(job: Job, store: Store, host: Host): Promise<RunResult>;
  /** @internal A worker writes no output folder. */
  deliverLater?: boolean;
}

/** The caller's side of a run, with the defaults filled in. */
export interface Host extends HostOptions {
  home: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
  signal: AbortSignal;
}

export function hostOf(options: HostOptions): Host {
  const { cwd = process.cwd(), env = process.env, signal = new AbortController().signal } = options;
  const home = resolve(cwd, options.home ?? homeFolder(env));
  return { ...options, cwd, home, signal, env: { ...env, SUREFOOT_HOME: home } };
}

export async function withStore<T>(options: StoreOptions, work: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(hostOf(options));
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
