import type { Case, Check, CheckRequest, CheckResult, PackageStatus } from '../core/evidence.js';
import type { Repository } from '../core/repository.js';
import type { Blobs, Files, Snapshot, Workspace } from '../core/snapshot.js';
import type { Target } from '../core/task.js';
import type { Box, BoxSetup, Sandbox } from '../sandbox/sandbox.js';
import type { Project, Toolchain } from '../toolchains/language.js';
import type { Toolchains } from '../toolchains/toolchains.js';

/** One snapshot, checked out and ready to be run. */
export interface Bench {
  requirement: string;
  /** With the kind that the code shows. */
  target: Target;
  project: Project;
  /** That of the target's language. */
  toolchain: Toolchain;
  tools: Toolchains;
  sandbox: Sandbox;
  /** For one command of a case. */
  stepMs: number;
  blobs: Blobs;
  signal?: AbortSignal;
}

/** One request for checks, with all that is needed to answer it. */
export interface Round {
  request: CheckRequest;
  requirement: string;
  testCommand?: string;
  repo?: Pick<Repository, 'editTests' | 'deliver' | 'confirms'>;
  workspace: Workspace;
  tools: Toolchains;
  /** The base, which may be empty, and the base with the candidate over it. */
  before: Files;
  after: Files;
  /** Does the work named `what` on a snapshot, unless this or an earlier round has done it. `{}` is the base. */
  once<T>(what: unknown, snapshot: Snapshot, work: (bench: Bench) => Promise<T>): Promise<T>;
}

/** What names a check, and what running it showed. */
export type Heading = Check & Pick<CheckResult, 'compares'>;
export type Outcome = Omit<CheckResult, keyof Heading>;

/** A check that is still to run. It may turn out to be several, or to say nothing about the change. */
export interface Planned {
  heading: Heading;
  run(): Promise<Outcome | CheckResult[]>;
  /** The packages without which it cannot be blamed for failing, if not just the program's. */
  needs?: PackageStatus[];
}

export function headingOf({ id, agreed, source, title, parts }: Case): Heading {
  return { id, kind: agreed ? 'agreed' : 'case', source, title, ...(parts && { parts }), compares: true };
}

export function notRun(detail: string): Outcome {
  return { status: 'not-run', detail };
}

/** A small project is analysed and started whole, so that a change is also judged by the files that import it. */
export const isSmall = (files: Files): boolean => files.size <= 60;

/** Lends a fresh copy of the project in its real environment, and removes it afterwards. */
export async function inBox<T>(bench: Bench, work: (box: Box) => Promise<T>, extra?: Partial<BoxSetup>): Promise<T> {
  const { signal } = bench;
  signal?.throwIfAborted();
  const box = await bench.tools.openBox(bench.sandbox, bench.project, signal, {
    services: bench.target.services,
    ...extra,
  });
  try {
    const result = await work(box);
    // A command that was cancelled says nothing about the program.
    signal?.throwIfAborted();
    return result;
  } finally {
    await box.close();
  }
}
