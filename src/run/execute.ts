import { tmpdir } from 'node:os';
import { adjust } from '../chain/adjust.js';
import { isError, messageOf, SurefootError } from '../core/error.js';
import type { Report, RunResult, Stop } from '../core/result.js';
import { stopOf } from '../core/stop.js';
import type { Store } from '../journal/store.js';
import { speakingRoles } from './definition.js';
import type { Host } from './host.js';
import { resultOf } from './inspect.js';
import { type Job, startEvent } from './job.js';
import { createRecorder, type Recorder } from './recorder.js';
import { watchForStop } from './stop.js';
import { work } from './work.js';
import { openWorld } from './world.js';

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
      const model = world?.modelFor(roles[0] ?? '').profile.spec ?? definition.settings.model ?? 'local:default';
      await recorder.emit(await startEvent(job, model, history.length > 0, store.blobs));
      host.onStart?.(run);
      const watch = watchForStop(store, run, history.length);
      const signal = AbortSignal.any([host.signal, watch.signal]);
      const working = async (): Promise<Report> => work(job, await opening, recorder, { ...host, signal });
      return await settle(working, recorder, signal).finally(watch.close);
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
