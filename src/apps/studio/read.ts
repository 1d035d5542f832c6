import type { ConfidenceMap } from '../../confidence/lines.js';
import { confidenceOf } from '../../confidence/of-run.js';
import type { Recorded } from '../../core/events.js';
import { hashValue } from '../../core/hash.js';
import type { RunSummary } from '../../core/result.js';
import type { Store } from '../../journal/store.js';
import { loadBase } from '../../project/base.js';
import { definitionOf } from '../../run/job.js';
import { type RunDetail, type RunList, type RunState, runStates, type ShownEvent, stateOf } from './shapes.js';

/** A list shows one line of each requirement, which may have 200,000 characters. */
const listedChars = 400;

interface RunQuery {
  q: string;
  state?: RunState;
  limit: number;
  offset: number;
}

export async function readRuns(store: Store, { q, state, limit, offset }: RunQuery): Promise<RunList> {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const found = (await store.runs()).filter(({ run, chain, model, requirement }) => {
    const text = words.length > 0 ? `${run} ${chain} ${model} ${requirement}`.toLowerCase() : '';
    return words.every((word) => text.includes(word));
  });
  const counts = Object.fromEntries(runStates.map((name) => [name, 0])) as RunList['counts'];
  for (const run of found) counts[stateOf(run)]++;
  const matching = found.filter((run) => !state || stateOf(run) === state);
  const runs = matching
    .slice(offset, offset + limit)
    .map((run) => ({ ...run, requirement: run.requirement.slice(0, listedChars) }));
  return { runs, total: matching.length, counts };
}

export async function readRun(store: Store, summary: RunSummary): Promise<RunDetail> {
  const events = await store.events(summary.run);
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

/** In an existing project: each file that a revision has touched, as it was when the run began. */
export async function readOriginals(store: Store, { run }: RunSummary): Promise<Record<string, string>> {
  const events = await store.events(run);
  const repo = events.find((event) => event.type === 'run.started')?.task.repo;
  if (!repo) return {};
  const { files } = await loadBase(store.blobs, repo.base);
  const touched = new Set(events.flatMap((event) => (event.type === 'revision' ? event.paths : [])));
  return Object.fromEntries([...touched].map((path) => [path, files.get(path)?.bytes?.toString() ?? '']));
}
