import { type ErrorKind, messageOf, SurefootError } from './error.js';
import type {
  Challenge,
  CheckResult,
  EarlierPart,
  PackageStatus,
  Part,
  Question,
  Suite,
  Verdict,
  Weakening,
} from './evidence.js';
import type { Usage } from './model.js';
import type { Change, FailOn, Level } from './repository.js';
import type { Snapshot } from './snapshot.js';
import type { Spec } from './spec.js';
import type { Target } from './task.js';
import type { Halt } from './tools.js';

export interface Finding {
  path?: string;
  line?: number;
  text: string;
}

/** A change that a model proposed and that was not made. */
export interface Refused {
  path?: string;
  /** As the model was told. */
  reason: string;
  /** The model never answered it with a usable reply, so the work may be incomplete. */
  open: boolean;
}

export interface ReviewFinding {
  path: string;
  /** In the changed version of the file. */
  line: number;
  /** The line is within a hunk of the diff. */
  inDiff: boolean;
  /** The name of the review step that found it, or `check`. */
  stage: string;
  severity: Level;
  thought: string;
  issue: string;
  suggestion: string;
  /** As the reviewer stated it; null if it did not. */
  confidence: Level | null;
  /** The mean probability of the finding's tokens; null if unmeasured. */
  probability: number | null;
  /** The failing check or model-written test that confirms it. */
  confirmedBy: Pick<CheckResult, 'id' | 'kind' | 'title' | 'detail'> | null;
}

/** What a finished run delivered, and what was shown of it. */
export interface Report {
  verdict: Verdict;
  /** Why: what is lacking, and whose expected results were met. */
  reason: string;
  target: Target;
  /** What was asked for. Absent from the report of an earlier release. */
  spec?: Spec;
  checks: CheckResult[];
  withdrawn: Suite['withdrawn'];
  /** What the Tester says that it could not test. */
  untested?: string[];
  parts: Part[];
  /** In a project with a spec: what earlier requests asked for. */
  earlier?: EarlierPart[];
  /** Review findings on the delivered code that no fix answered. */
  findings: Finding[];
  /** What no check settles, and nobody has answered. */
  questions?: Question[];
  challenge?: Omit<Challenge, 'questions'>;
  weakened?: Weakening[];
  /** From `verify`: the files that were judged. `snapshot` and `change` then hold the Tester's tests alone. */
  judged?: string[];
  refused?: Refused[];
  /** The Programmer's own account of its work. */
  summary?: string;
  /** What a role could not get past without a person, in its own words. */
  halted?: Halt;
  packages: PackageStatus[];
  /** From a worker: a blob of the project's revisions, which the submitter delivers. */
  revisions?: string;
  /** Every delivered file. */
  snapshot: Snapshot;
  /** Shell lines to type in the output folder. `settings` name the user's own servers, and are to be filled in. */
  commands: { settings?: string; install?: string; run?: string; test?: string };
  /** Where a change to an existing project went. `snapshot` then holds only what differs from the base. */
  change?: Change;
  /** The reply to a question about the code. */
  answer?: string;
  /** What the review of somebody's change found, the files that no reviewer read, and which findings fail it. */
  review?: { findings: ReviewFinding[]; unread: string[]; failOn?: FailOn };
}

export interface RunUsage {
  calls: number;
  promptTokens: number;
  completionTokens: number;
  cachedTokens: number;
  /** Null if any call's price is unknown. */
  costUsd: number | null;
  /** Some call's counts are ours, not the provider's. */
  estimated: boolean;
}

export interface Stop {
  kind: ErrorKind | 'crashed';
  message: string;
  hint?: string;
  /** For a pause: the only answers that mean anything, each one key. */
  choices?: string[];
  /** A key is missing or was refused: the variable that holds it. */
  keyVariable?: string;
}

/** A run at a glance: a fold of its events. */
export interface RunSummary {
  run: string;
  /** `running` only while a live process holds it; a run whose process died is `stopped`. */
  status: 'running' | 'stopped' | 'finished';
  verdict: Verdict | null;
  out: string;
  usage: RunUsage;
  requirement: string;
  chain: string;
  model: string;
  /** ISO 8601. */
  startedAt: string;
  /** Time at work, without the gaps between a stop and a resume. */
  durationMs: number;
  stop: Stop | null;
  /** The folder of the existing project that it works on. */
  repo?: string;
  /** For a run that follows another: the first run of their conversation. */
  first?: string;
  /** Its change was taken back. */
  undone?: true;
  /** Its change was written into the folder after the run. */
  applied?: true;
}

export interface RunResult extends RunSummary {
  report: Report | null;
}

/** What was thrown, as JSON. Anything but our own error is a crash. */
export function stopOf(error: unknown): Stop {
  if (!(error instanceof SurefootError)) return { kind: 'crashed', message: messageOf(error) };
  const { kind, message, hint, choices, keyVariable } = error;
  return { kind, message, hint, ...(choices && { choices }), ...(keyVariable && { keyVariable }) };
}

export function noUsage(): RunUsage {
  return { calls: 0, promptTokens: 0, completionTokens: 0, cachedTokens: 0, costUsd: 0, estimated: false };
}

export function addCall(total: RunUsage, call: Usage): RunUsage {
  return {
    calls: total.calls + 1,
    promptTokens: total.promptTokens + call.promptTokens,
    completionTokens: total.completionTokens + call.completionTokens,
    cachedTokens: total.cachedTokens + call.cachedTokens,
    costUsd: total.costUsd === null || call.costUsd === null ? null : total.costUsd + call.costUsd,
    estimated: total.estimated || call.estimated,
  };
}
