import type { ConfidenceMap } from '../confidence/lines.js';
import { confidenceOf } from '../confidence/of-run.js';
import type { Recorded } from '../core/events.js';
import type { Hash } from '../core/hash.js';
import type { Message } from '../core/model.js';
import type { RunResult, RunSummary } from '../core/result.js';
import { getJson } from '../journal/json.js';
import type { Settings } from '../settings/settings.js';
import { type StoreOptions, withStore } from './host.js';
import { definitionOf } from './job.js';

/** Newest first. */
export function listRuns(options: StoreOptions & { limit?: number } = {}): Promise<RunSummary[]> {
  return withStore(options, (store) => store.runs({ limit: options.limit }));
}

/** One run with all that happened in it, by its id or the start of its id. */
export function showRun(id: string, options: StoreOptions = {}): Promise<RunResult & { events: Recorded[] }> {
  return withStore(options, async (store) => {
    const summary = await store.summary(id);
    const events = await store.events(summary.run);
    return { ...resultOf(summary, events), events };
  });
}

/** The messages of a recorded call, by the hash in its `ask` event. */
export function readPrompt(messages: Hash, options: StoreOptions = {}): Promise<Message[]> {
  return withStore(options, (store) => getJson<Message[]>(store.blobs, messages));
}

export function resultOf(summary: RunSummary, events: Recorded[]): RunResult {
  return { ...summary, report: events.findLast((event) => event.type === 'run.finished')?.report ?? null };
}

/** The settings that a run last worked with, whichever source gave them. */
export function storedSettings(run: string, options: StoreOptions): Promise<Settings> {
  return withStore(options, async (store) => (await definitionOf(store.blobs, await store.events(run))).settings);
}

/** The confidence map of a run, by its id or the start of its id. */
export function runConfidence(id: string, options: StoreOptions = {}): Promise<ConfidenceMap> {
  return withStore(options, async (store) =>
    confidenceOf(await store.events((await store.summary(id)).run), store.blobs),
  );
}
