import type { Recorded } from '../../core/events.js';
import type { Hash } from '../../core/hash.js';
import type { Progress } from '../../core/model.js';
import type { RunSummary } from '../../core/result.js';
import type { Profile } from '../../papers/gate/calibration/profile.js';
import type { Published } from '../eval/publish.js';
import type { EvalReport } from '../eval/results.js';

/* What the API answers with. The page imports these types, and docs/openapi.yaml describes them. */

export const runStates = ['running', 'waiting', 'stopped', 'passed', 'unproven', 'failed'] as const;
export type RunState = (typeof runStates)[number];

/** Status and verdict in one word. */
export function stateOf({ status, verdict, stop }: RunSummary): RunState {
  if (verdict) return verdict;
  if (status === 'running') return 'running';
  return stop?.kind === 'paused' ? 'waiting' : 'stopped';
}

export interface RunList {
  runs: RunSummary[];
  /** How many match the search and the state. */
  total: number;
  /** How many match the search, in each state. */
  counts: Record<RunState, number>;
}

/** A revision also carries `candidate`: the hash by which `candidate` events name its snapshot. */
export type ShownEvent = Recorded & { candidate?: Hash };

export interface RunDetail {
  summary: RunSummary;
  /** The chain's phases and their steps, also those that have not begun. */
  phases: { name: string; steps: { name: string; kind: string }[] }[];
  events: ShownEvent[];
}

/** A run that has no journal yet, because its model is still loading. */
export interface Starting {
  text: string;
  progress: Progress | null;
}

/** What the form for a new run offers. */
export interface Choices {
  chains: string[];
  /** The model that the settings name; null for the default local one. */
  model: string | null;
  /** The project around the folder where the studio was started. */
  folder: string;
  /** What was ignored in that folder's settings. */
  notices: string[];
}

export type Calibration = Profile & { shipped: boolean };

export interface Evaluation extends Omit<EvalReport, 'results'>, Pick<Published, 'files'> {
  /** The report's own charts and tables, as HTML in which all text is escaped. */
  charts: string;
}

export interface Problem {
  error: { kind: string; message: string; hint?: string };
}

/** All that a shared page holds: answers by their path under /api, and blobs in base64. */
export interface Shared {
  run: string;
  answers: Record<string, unknown>;
  blobs: Record<Hash, string>;
}
