import { LRUCache } from 'lru-cache';
import type { ConfidenceMap } from '../../confidence/lines.js';
import { confidenceOf } from '../../confidence/of-run.js';
import type { Recorded } from '../../core/events.js';
import { hashValue } from '../../core/hash.js';
import type { RunSummary } from '../../core/result.js';
import type { Store } from '../../journal/store.js';
import { loadBase } from '../../project/base.js';
import { definitionOf } from '../../run/job.js';
import {
  folderOf,
  type RunDetail,
  type RunList,
  type RunState,
  runStates,
  type ShownEvent,
  stateOf,
  type Updates,
} from './shapes.js';

/** A list shows one line of each requirement, which may have 200,000 characters. */
const listedChars = 400;

interface RunQuery {
  q: string;
  state?: RunState;
  by: 'run' | 'project';
  limit: number;
  offset: number;
}

export async function readRuns(store: Store, { q, state, by, limit, offset }: RunQuery): Promise<RunList> {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const groups = new Map<string, [RunSummary, ...RunSummary[]]>();
  for (const summary of await store.runs()) {
    const key = (by === 'project' && summary.first) || summary.run;
    const later = groups.get(key);
    if (later) later.push(summary);
    else groups.set(key, [summary]);
  }
  const matches = (turns: RunSummary[]): boolean => {
    const texts = turns.map((turn) => `${turn.run} ${turn.chain} ${turn.model} ${folderOf(turn)} ${turn.requirement}`);
    const text = texts.join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const found = [...groups.values()]
    .filter((turns) => words.length === 0 || matches(turns))
    .map((turns) => (turns.length > 1 ? asOne(turns) : turns[0]));
  const counts = Object.fromEntries(runStates.map((name) => [name, 0])) as RunList['counts'];
  for (const run of found) counts[stateOf(run)]++;
  const matching = found.filter((run) => !state || stateOf(run) === state);
  const runs = matching
    .slice(offset, offset + limit)
    .map((run) => ({ ...run, requirement: run.requirement.slice(0, listedChars) }));
  return { runs, total: matching.length, counts };
}

/** The turns come newest first. */
function asOne(turns: [RunSummary, ...RunSummary[]]): RunList['runs'][number] {
  const [latest] = turns;
  const sum = (pick: (turn: RunSummary) => number): number => turns.reduce((all, turn) => all + pick(turn), 0);
  const usage = {
    calls: sum(({ usage }) => usage.calls),
    promptTokens: sum(({ usage }) => usage.promptTokens),
    completionTokens: sum(({ usage }) => usage.completionTokens),
    cachedTokens: sum(({ usage }) => usage.cachedTokens),
    costUsd: turns.some(({ usage }) => usage.costUsd === null) ? null : sum(({ usage }) => usage.costUsd ?? 0),
    estimated: turns.some(({ usage }) => usage.estimated),
  };
  const { requirement } = turns.at(-1) ?? latest;
  // An answer and an undone change say nothing of how the project stands.
  const standing = turns.find(({ chain, undone, verdict }) => verdict && chain !== 'question' && !undone);
  const state = latest.verdict && standing && { verdict: standing.verdict, undone: undefined };
  const durationMs = sum((turn) => turn.durationMs);
  return { ...latest, ...state, requirement, usage, durationMs, turns: turns.length };
}

export async function readUpdates(store: Store, summary: RunSummary, after: number): Promise<Updates> {
  // In this order, a summary or a text is never ahead of the events that come with it.
  const texts = Object.fromEntries((await store.streaming(summary.run)).map(({ key, text }) => [key, text]));
  return { summary, texts, events: (await store.events(summary.run, after)).map(shown) };
}

const justRead = new LRUCache<string, Promise<Recorded[]>>({ max: 4, ttl: 2000, ttlAutopurge: true });

/** A page opens with two requests for the same events, which may be 10,000. Those of a run at rest are read once. */
export function eventsOf(store: Store, summary: RunSummary): Promise<Recorded[]> {
  if (summary.status === 'running') return store.events(summary.run);
  const key = hashValue(summary);
  const events = justRead.get(key) ?? store.events(summary.run);
  justRead.set(key, events, { noUpdateTTL: true });
  return events;
}

export async function readRun(store: Store, summary: RunSummary): Promise<RunDetail> {
  const events = await eventsOf(store, summary);
  const { chain } = await definitionOf(store.blobs, events);
  const phases = chain.phases.map(({ name, steps }) => ({
    name,
    steps: steps.map(({ name, kind }) => ({ name, kind })),
  }));
  return { summary, phases, events: events.map(shown) };
}

export function shown(event: Recorded): ShownEvent {
  return event.type === 'revision' ? { ...event, candidate: hashValue(event.snapshot) } : event;
}

export async function readConfidence(store: Store, { run }: RunSummary): Promise<ConfidenceMap> {
  return confidenceOf(await store.events(run), store.blobs);
}

/** In an existing project: each file that the run has touched, as it was when the run began. */
export async function readOriginals(store: Store, { run }: RunSummary): Promise<Record<string, string>> {
  const events = await store.events(run);
  const repo = events.find((event) => event.type === 'run.started')?.task.repo;
  if (!repo) return {};
  const { files } = await loadBase(store.blobs, repo.base);
  const touched = new Set(
    events.flatMap((event) =>
      event.type === 'revision' ? event.paths : event.type === 'run.finished' ? Object.keys(event.report.snapshot) : [],
    ),
  );
  return Object.fromEntries([...touched].map((path) => [path, files.get(path)?.bytes?.toString() ?? '']));
}
