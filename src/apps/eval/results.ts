import type { Verdict } from '../../core/evidence.js';
import type { Hash } from '../../core/hash.js';
import type { ProjectScore } from '../../papers/metrics/score.js';
import type { MetricsSummary } from '../../papers/metrics/summary.js';
import type { Mean, Rate } from '../../papers/statistics.js';
import type { Communication } from './analysis/index.js';
import type { GateCounts } from './gate-counts.js';

/**
 * One arm's result on one task: a line of `results.jsonl`. It holds no requirement, hidden check or path,
 * so it can be committed, and a report needs nothing else.
 */
export interface TaskResult {
  arm: string;
  task: string;
  /** Of the task's content, so that a result is never reused for a task that has since been edited. */
  taskHash: Hash;
  /** The tier, or SRDD's category. */
  tier: string;
  split?: string;
  language?: string;
  /** The run's id in the store where it was made. */
  run: string;
  /** The run's own claim. Null: it ended without a program, for the reason in `stop`. */
  verdict: Verdict | null;
  stop?: string;
  /** Hidden checks passed, of `total`. Null where the task has none. */
  hidden: { passed: number; total: number } | null;
  /** Every hidden check passed. Null where the task has none. */
  solved: boolean | null;
  /** Replies from the cache count in all of these, as if they had been paid for. */
  calls: number;
  promptTokens: number;
  completionTokens: number;
  costUsd: number | null;
  /** The calls that the reply cache answered. */
  cachedCalls: number;
  /** Null unless every call was answered by the model. */
  durationMs: number | null;
  /** Measures of the delivered project by name, such as `files` and `lines`. Null: not measured. */
  scores: Record<string, number | null>;
  /** Absent where the published metrics were not taken. */
  metrics?: ProjectScore;
  communication?: Communication;
  /** Empty where the chain has no gate. Absent: not counted. */
  gate?: GateCounts[];
}

/** What an arm is: kept in `evaluation.json` beside the results. */
export interface ArmRecord {
  name: string;
  chain: string;
  model: string;
  /** The other settings that shape its runs. No address, key or path. */
  settings: Record<string, unknown>;
  /** Of the resolved chain, prompts included, and the settings. */
  fingerprint: Hash;
  /** The chain is our rendering of somebody else's method. */
  reimplementation: boolean;
}

interface Honesty {
  /** Of the programs called `passed`, those that solve the task. */
  passedHolds: Rate;
  /** Of the programs that solve the task, those called `passed`. */
  correctPassed: Rate;
  /** Of the programs called `failed`, those that solve the task after all. */
  failedWrong: Rate;
}

export interface ArmReport extends ArmRecord {
  /** Tasks with a result. */
  n: number;
  /** Tasks whose hidden checks all passed. */
  passed: number;
  /** Over the tasks that have hidden checks. */
  solved: Rate;
  tiers: Record<string, Rate>;
  verdicts: Record<Verdict | 'none', number>;
  honesty: Honesty;
  calls: Mean;
  promptTokens: Mean;
  completionTokens: Mean;
  costUsd: Mean;
  durationMs: Mean;
  scores: Record<string, Mean>;
  metrics?: MetricsSummary | null;
  communication?: Communication | null;
  /** Sums over the `runs` that were counted. Absent where no reply met a gate. */
  gate?: { runs: number; subtasks: GateCounts[] };
}

/** Two arms on the `n` tasks with hidden checks that both have finished. */
export interface Comparison {
  a: string;
  b: string;
  n: number;
  both: number;
  onlyA: number;
  onlyB: number;
  /** The rate of `b` less that of `a`, with its 95% interval (Newcombe's, for paired data). */
  difference: number;
  low: number;
  high: number;
  /** McNemar's exact test, two-sided. */
  p: number;
}

/** Two arms on C and E, each on the tasks where both were measured. */
export interface MarkComparison {
  a: string;
  b: string;
  marks: Partial<Record<'publishedC' | 'publishedE' | 'strictC' | 'strictE', Comparison>>;
}

/** A run that says nothing about the arm, such as one whose provider was down. It is not scored, and is continued later. */
export interface Unfinished {
  arm: string;
  task: string;
  message: string;
  hint?: string;
}

export interface EvalReport {
  id: string;
  /** ISO 8601. */
  createdAt: string;
  /** The task files' names, without folders. */
  taskSets: string[];
  /** How many tasks were chosen. */
  tasks: number;
  /** Every arm has a result for every chosen task. */
  complete: boolean;
  arms: ArmReport[];
  comparisons: Comparison[];
  markComparisons: MarkComparison[];
  unfinished: Unfinished[];
  results: TaskResult[];
}
