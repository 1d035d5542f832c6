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

/** The project's folder: the one that was changed, or the one that was built. */
export const folderOf = ({ repo, out }: RunSummary): string => repo ?? out;

export interface RunList {
  /** By project, each is the latest turn, with the first one's requirement, the last change's verdict and the totals of all. */
  runs: (RunSummary & { turns?: number })[];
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

/** What has happened in a run since some event. */
export interface Updates extends Pick<RunDetail, 'summary' | 'events'> {
  /** The text so far of each reply in flight, by key. */
  texts: Record<string, string>;
}

/** A run as one turn of its conversation. */
export interface Turn {
  summary: RunSummary;
  attachments: string[];
  /** What the person said while it ran. */
  feedback: string[];
  /** What it waits for. */
  asked?: { question: string; dir?: string };
  /** What it is at. */
  doing?: string;
  reason?: string;
  /** The team's own account of its work, or its answer to a question. */
  account?: string;
  answer?: string;
  /** How many files it changed. */
  files: number;
  /** It made a change on which later requests do not build. */
  leftOut: boolean;
  can: Record<'apply' | 'undo' | 'download', boolean>;
}

export interface Conversation {
  folder: string;
  /** Oldest first. */
  turns: Turn[];
  /** A request can follow, as it cannot after `review` or `verify`. */
  continues: boolean;
}

/** A run that has no journal yet, because its model is still loading. */
export interface Starting {
  text: string;
  progress: Progress | null;
}

/** What the form for a new run offers. */
export interface Choices {
  chains: string[];
  fitting: Record<'build' | 'change', { name: string; description: string }[]>;
  /** The model that the settings name; null for the default local one. */
  model: string | null;
  /** The project around the folder where the studio was started. */
  folder: string;
  /** What was ignored in that folder's settings. */
  notices: string[];
}

/** `inUse`: the gate takes its threshold from this one, unless a setting names another estimator. */
export type Calibration = Profile & { shipped: boolean; inUse: boolean };

export interface Evaluation extends Omit<EvalReport, 'results'>, Pick<Published, 'files'> {
  /** The report's own charts and tables, as HTML in which all text is escaped. */
  charts: string;
}

export interface Problem {
  error: { kind: string; message: string; hint?: string; keyVariable?: string };
}

/** All that a shared page holds: answers by their path under /api, and blobs in base64. */
export interface Shared {
  run: string;
  answers: Record<string, unknown>;
  blobs: Record<Hash, string>;
}
