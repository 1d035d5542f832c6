import type { Case, Check, CheckResult } from '../core/evidence.js';
import type { Blobs } from '../core/snapshot.js';
import type { Target } from '../core/task.js';
import type { Box, Sandbox } from '../sandbox/sandbox.js';
import type { Project, Toolchain } from '../toolchains/language.js';

/** One candidate, checked out and ready to be run. */
export interface Bench {
  requirement: string;
  /** With the kind that the code shows. */
  target: Target;
  project: Project;
  toolchain: Toolchain;
  sandbox: Sandbox;
  /** For one command of a case. */
  stepMs: number;
  blobs: Blobs;
  signal: AbortSignal | undefined;
}

/** What names a check, and what running it showed. */
export type Heading = Check & Pick<CheckResult, 'compares'>;
export type Outcome = Omit<CheckResult, keyof Heading>;

export function headingOf({ id, agreed, source, title, parts }: Case): Heading {
  return { id, kind: agreed ? 'agreed' : 'case', source, title, ...(parts && { parts }), compares: true };
}

export function notRun(detail: string): Outcome {
  return { status: 'not-run', detail };
}

/** Lends a fresh copy of the project, and removes it afterwards. */
export async function inBox<T>(bench: Bench, work: (box: Box) => Promise<T>): Promise<T> {
  const { signal } = bench;
  signal?.throwIfAborted();
  const box = await bench.sandbox.open({ ...(await bench.toolchain.boxSetup(bench.project)), signal });
  try {
    const result = await work(box);
    // A command that was cancelled says nothing about the program.
    signal?.throwIfAborted();
    return result;
  } finally {
    await box.close();
  }
}
