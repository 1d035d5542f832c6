import { resolve } from 'node:path';
import { loadChain } from '../../chain/load.js';
import type { Chain } from '../../chain/schema.js';
import { SurefootError } from '../../core/error.js';
import type { RunResult } from '../../core/result.js';
import type { Blobs, Snapshot } from '../../core/snapshot.js';
import type { Task } from '../../core/task.js';
import { newRunId } from '../../journal/runs.js';
import { checkOutput } from '../../project/output.js';
import { checkPath } from '../../project/paths.js';
import { readFolder } from '../../project/pin.js';
import { maskSecrets } from '../../project/secrets.js';
import { openWorkspace } from '../../project/workspace.js';
import { loadSettings, overrideSettings } from '../../settings/settings.js';
import { languageFor } from '../../toolchains/index.js';
import { pageFrameworksIn } from '../../toolchains/requested.js';
import { execute } from '../execute.js';
import { hostOf, withStore } from '../host.js';
import { resultOf } from '../inspect.js';
import { createTask, defaultOut, definitionOf } from '../job.js';
import { attached, attachmentsOf } from './attach.js';
import { isSource, projectFolder } from './change.js';
import type { RunOptions } from './options.js';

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
  const named = options.out === undefined ? undefined : resolve(host.cwd, options.out);
  const { from } = options;
  refuseUnbuildable(task, chain, from);
  return withStore(host, async (store) => {
    const seed = from ? await seedFrom(from, host.cwd, store.blobs) : undefined;
    const run = newRunId();
    const out = named ?? (await defaultOut(task.requirement, host.cwd, run, store));
    await checkOutput(out);
    const attachments = await attachmentsOf(
      task,
      options.attach,
      store.blobs,
      host,
      (path) => path in (seed ?? {}) || path === task.target.entry,
    );
    return execute(
      { run, task: attached({ ...task, seed }, attachments), out, definition: { chain, settings } },
      store,
      host,
    );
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

const repositorySteps = ['locate', 'explore', 'critique'];

/** Throws, before anything is spent, if a new project cannot come of this task and chain. */
export function refuseUnbuildable({ requirement, target }: Task, chain: Chain, from: string | undefined): void {
  const onExistingCode = (hint: string): SurefootError =>
    new SurefootError('usage', `The chain ${chain.name} works on existing code.`, { hint });
  if (chain.incremental && !from) throw onExistingCode('Name its folder with --path.');
  const steps = chain.phases.flatMap((phase) => phase.steps);
  const certain = steps.filter(({ when, unless }) => !when?.length && !unless?.length);
  if (certain.some(({ kind }) => repositorySteps.includes(kind)))
    throw onExistingCode('Run it with surefoot change, incident or review.');

  const isPage = target.language === 'web';
  const frameworks = pageFrameworksIn(requirement).filter(
    (name) => (isPage && !/tailwind|vite/.test(name)) || /next|nuxt|sveltekit/.test(name),
  );
  const plan = steps.some(({ kind }) => kind === 'scaffold')
    ? languageFor(target.language).scaffolds?.(target, requirement)
    : null;
  const framework = frameworks.find((name) => !plan?.framework?.split(' ').includes(name));
  if (framework && target.kind !== 'command' && !from) {
    throw new SurefootError('usage', `A new ${framework} project cannot be set up with this language and chain.`, {
      hint: 'The default chain sets up React, Vue, Svelte and Next.js. For anything else, set the project up with its own tools and use "surefoot change" in it.',
    });
  }
}

const mostFiles = 200;
/** What ChatDev leaves beside a project. */
const records = /\.(?:log|prompt)$|^(?:ChatChain|Phase|Role)Config\.json$|^meta\.txt$/;

/** A copy of a small folder for a build to start from, without what is ignored or secret. */
export async function seedFrom(path: string, cwd: string, blobs: Blobs): Promise<Snapshot> {
  const dir = await projectFolder(path, cwd);
  const files = (await readFolder(dir, { isSource })).files.flatMap(({ path, bytes, hidden, mode }) =>
    bytes && !hidden && mode !== '120000' && !records.test(path) && 'path' in checkPath(path)
      ? [[path, bytes] as const]
      : [],
  );
  const hint = 'Use surefoot change, which is made for existing projects.';
  if (files.length > mostFiles) throw new SurefootError('usage', `${dir} has more than ${mostFiles} files.`, { hint });
  const [secret] = files.find(([path, bytes]) => maskSecrets(bytes.toString(), path) !== bytes.toString()) ?? [];
  if (secret)
    throw new SurefootError('usage', `${secret} seems to hold a secret, which would reach the model.`, { hint });
  return openWorkspace(blobs).write({}, files);
}
