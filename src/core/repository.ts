import type { Hash } from './hash.js';
import type { Snapshot } from './snapshot.js';

/** An existing project, pinned when the run starts. */
export interface Repository {
  /** The live folder. Only installed dependencies are read from it afterwards. */
  dir: string;
  /** A blob that lists the base's files and the blobs that hold them. */
  base: Hash;
  /** What the run starts from: nothing, or the change under review. */
  start: Snapshot;
  /** `branch` gives a patch alone outside git. `commit` adds to `branch`, or to the one that is checked out. `findings` and `answer` deliver no code, and `tests` only the Tester's, as a patch. */
  deliver: 'branch' | 'apply' | 'commit' | 'patch' | 'findings' | 'tests' | 'answer';
  /** By default it is named after the request and the run. */
  branch?: string;
  /** The subjects of its latest commits, whose style a new one follows. */
  subjects?: string[];
  /** The request is to change the project's tests, so they are not locked. */
  editTests: boolean;
  /** The request may hold examples of right behaviour, which a log does not. */
  examples: boolean;
  /** The request only states what the project does already, so its examples become tests and no code changes. */
  confirms?: true;
  /** For a review: which findings fail it. By default those that are confirmed. */
  failOn?: FailOn;
}

/** Somebody else wrote the snapshot, its tests included, and the run only judges it. */
export function onlyJudges(repo: Pick<Repository, 'deliver'> | undefined): boolean {
  return repo?.deliver === 'findings' || repo?.deliver === 'tests';
}

/** Each level takes in those before it. */
export const failOnLevels = ['never', 'confirmed', 'high', 'medium', 'low'] as const;
export type FailOn = (typeof failOnLevels)[number];

export interface Focus {
  path: string;
  line?: number;
  score: number;
  /** How many tries have been aimed at this file. */
  tries?: number;
}

export interface Change {
  repo: string;
  /** The commit's subject, where its writer gave one. */
  subject?: string;
  files: { path: string; status: 'added' | 'modified' | 'deleted' }[];
  /** The patch file, and its content as a blob. Null if nothing changed. */
  patch: { path: string; blob: Hash } | null;
  /** `uncommitted`: the work that was not committed at the start, which the branch holds in a commit of its own. */
  branch: { name: string; commit: string; uncommitted: string[] } | null;
  /** For a request that follows another: the commit that was added to an existing branch. */
  commit?: { branch: string; id: string };
  applied: boolean;
  /** What the run read that git has not committed: edits, new source files, and the files that the request names. */
  taken?: string[];
  /** Each discussion's solution, such as a root cause, and the file that it was written to. */
  notes: { name: string; text: string; path: string }[];
  /** What the user should know about the delivery. */
  remarks: string[];
}

export type Level = 'high' | 'medium' | 'low';
