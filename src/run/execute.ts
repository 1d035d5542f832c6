import { tmpdir } from 'node:os';
import { adjust } from '../chain/adjust.js';
import type { Context } from '../chain/context.js';
import { createContext, runChain } from '../chain/runner.js';
import { firstState } from '../chain/spec.js';
import type { State } from '../chain/state.js';
import { isError, messageOf, SurefootError } from '../core/error.js';
import type { Report, RunResult, Stop } from '../core/result.js';
import { stopOf } from '../core/result.js';
import { putJson } from '../journal/json.js';
import type { Store } from '../journal/store.js';
import { remarksOn } from '../spec/spec.js';
import { conclude } from './conclude.js';
import { withinTime } from './effects/budget.js';
import { createEffects, mayRunCommands } from './effects/index.js';
import { createRecorder, type Recorder } from './effects/recorder.js';
import type { Host } from './host.js';
import { resultOf } from './inspect.js';
import { type Job, speakingRoles, startEvent } from './job.js';
import { publish } from './publish.js';
import { openWorld, type World } from './world.js';

/** Starts a run, or continues it from its journal: the two differ only in what is already recorded. */
export async function execute(job: Job, store: Store, host: Host): Promise<RunResult> {
  const { run, task, definition } = job;
  const roles = speakingRoles({ ...definition, chain: adjust(definition.chain, definition.settings) });
  if (host.executor) return host.executor(job, store, host);
  const opening = openWorld(task, roles, definition, store, host);
  // Bad settings start nothing. Anything else that is missing leaves a run to resume once it is there.
  const world = await opening.catch((error: unknown) => (isError(error, 'usage') ? Promise.reject(error) : null));
  try {
    const journal = await store.journal(run);
    try {
      const history = await store.events(run);
      if (history.some((event) => event.type === 'run.finished')) return resultOf(await store.summary(run), history);
      const recorder = createRecorder({ run, journal, blobs: store.blobs, history }, host.onEvent);
      const [speaker] = roles;
      const model = speaker
        ? (world?.modelFor(speaker).profile.spec ?? definition.settings.model ?? 'local:default')
        : 'no model';
      await recorder.emit(await startEvent(job, model, history.length > 0, store.blobs));
      host.onStart?.(run);
      const watch = watchForStop(store, run, history.length);
      const signal = AbortSignal.any([host.signal, watch.signal]);
      const working = async (): Promise<Report> => work(job, await opening, recorder, { ...host, signal });
      const result = await settle(working, recorder, signal).finally(watch.close);
      if (result.report) await world?.learnFrom(await store.events(run));
      return result;
    } finally {
      await journal.release();
    }
  } finally {
    await world?.close();
  }
}

async function settle(work: () => Promise<Report>, recorder: Recorder, signal: AbortSignal): Promise<RunResult> {
  try {
    const report = await work();
    await recorder.emit({ type: 'run.finished', report });
    return { ...recorder.summary(), report };
  } catch (error) {
    const stop = whyStopped(error, signal);
    // If the journal itself is what failed, the run is still resumable from what it holds.
    await recorder.emit({ type: 'run.stopped', stop }).catch(() => undefined);
    return { ...recorder.summary(), status: 'stopped', stop, report: null };
  }
}

function whyStopped(error: unknown, signal: AbortSignal): Stop {
  if (signal.aborted) return { kind: 'interrupted', message: 'The run was interrupted.' };
  if (error instanceof SurefootError) return stopOf(error);
  if (/^(ENOSPC|EDQUOT)$/.test(Object(error).code)) {
    const hint = `Free some space in ${tmpdir()} and in Surefoot's home folder.`;
    return { kind: 'setup', message: `The disk is full (${messageOf(error)}).`, hint };
  }
  const place = error instanceof Error ? error.stack?.split('\n').find((line) => /^\s+at /.test(line)) : undefined;
  return {
    kind: 'crashed',
    message: messageOf(error),
    hint: `This is a fault in Surefoot${place?.replace(/^\s+/, ' ') ?? ''}.`,
  };
}

const noCommands =
  'With the sandbox off, no role may run commands of its own. To allow that, with all of your rights, add --unconfined-run.';

/** The chain, then the verdict, then delivery. */
export async function work(job: Job, world: World, recorder: Recorder, host: Host): Promise<Report> {
  const { task, definition } = job;
  const { settings } = definition;
  const chain = adjust(definition.chain, settings);
  const effects = createEffects(world, recorder, settings, host);
  const attended = settings.interactive === true;
  const context = createContext(chain, { task, effects, attended, signal: host.signal }, recorder.checkpoints);

  const start = await startingState(context);
  if (!mayRunCommands(settings) && speakingRoles(definition).some((role) => effects.profile(role).tools))
    await recorder.emit({ type: 'notice', key: 'tools', message: noCommands });
  for (const message of chain.remarks) await recorder.emit({ type: 'notice', key: 'chain', message });
  const state = await withinTime(settings, recorder.summary(), host.signal, (signal) =>
    runChain(chain, start, { ...context, signal }),
  ).catch(async (error: unknown) => {
    if (!isError(error, 'budget') || settings.atCap !== 'deliver') throw error;
    await recorder.emit({ type: 'notice', key: 'cap', message: `${error.message} The work so far is delivered.` });
    return (await recorder.latestState()) ?? start;
  });

  const { report, revisions } = await conclude(state, chain.deliver, { ...context, key: 'verdict' });
  for (const [index, message] of (report.spec ? remarksOn(report.spec, start.unread?.earlier) : []).entries())
    await recorder.emit({ type: 'notice', key: `spec.${index}`, message });
  if (host.deliverLater) return revisions ? { ...report, revisions: await putJson(recorder.blobs, revisions) } : report;
  const notify = (message: string): Promise<void> => recorder.emit({ type: 'notice', key: 'delivery', message });
  return publish(job, { report, revisions }, recorder.blobs, notify);
}

async function startingState(context: Context): Promise<State> {
  const { repo, seed } = context.task;
  const state = await firstState(context);
  const history = seed ? [{ snapshot: seed, message: 'Start from the existing code', author: 'User' }] : [];
  return {
    ...state,
    working: { ...state.working, snapshot: { ...state.working.snapshot, ...(repo?.start ?? seed) }, history },
  };
}

const pollMs = 500;

/** Asks whichever process holds the run to stop it, resumably. */
export async function requestStop(store: Store, run: string): Promise<void> {
  await store.records.put('stop', run, (await store.events(run)).length);
}

/** A request names the last event that its sender saw, so one from before a resume stops nothing after it. */
export function watchForStop(store: Store, run: string, resumedAfter: number): { signal: AbortSignal; close(): void } {
  const asked = new AbortController();
  const timer = setInterval(async () => {
    // If the store is failing, the run's next append says so.
    const seq = await store.records.get<number>('stop', run).catch(() => null);
    if (seq !== null && seq > resumedAfter) asked.abort(new SurefootError('interrupted', 'Stopped on request.'));
  }, pollMs).unref();
  return { signal: asked.signal, close: () => clearInterval(timer) };
}
