import { stripVTControlCharacters } from 'node:util';
import type { CheckResult } from '../../core/evidence.js';
import type { Blobs } from '../../core/snapshot.js';
import type { ProgramKind } from '../../core/task.js';
import type { Box, BoxSetup, Sandbox } from '../../sandbox/sandbox.js';
import type { Project, Toolchain } from '../../toolchains/language.js';
import { steady, trimTraceback } from '../detail.js';

export interface ProbeInput {
  kind: ProgramKind;
  project: Project;
  toolchain: Toolchain;
  sandbox: Sandbox;
  blobs: Blobs;
  requirement: string;
  signal?: AbortSignal;
}

export type Outcome = Pick<CheckResult, 'status' | 'detail' | 'errorType' | 'locations' | 'screenshot'> & {
  /** What the program printed. `inFreshBox` trims it and adds it to the detail. */
  said?: string;
};

/** Runs `use` in a fresh box, and clears the outcome of that box's paths. */
export async function inFreshBox(
  input: ProbeInput,
  use: (box: Box) => Promise<Outcome>,
  extra: Pick<BoxSetup, 'readable' | 'limits'> = {},
): Promise<Outcome> {
  const setup = await input.toolchain.boxSetup(input.project);
  const box = await input.sandbox.open({
    ...setup,
    readable: [...(setup.readable ?? []), ...(extra.readable ?? [])],
    limits: { ...extra.limits, ...setup.limits },
    signal: input.signal ?? setup.signal,
  });
  try {
    const { said = '', ...outcome } = await use(box);
    input.signal?.throwIfAborted();
    const quoted = trimTraceback(steady(said, [box.workDir]));
    return { ...outcome, detail: `${steady(outcome.detail, [box.workDir])}\n${quoted}`.trimEnd() };
  } finally {
    await box.close();
  }
}

/** The end of a program's output, short enough for a prompt. */
export function lastLines(text: string, count = 15): string {
  const lines = stripVTControlCharacters(text.slice(-20_000)).split(/\r?\n/);
  const telling = lines.filter((line) => line.trim() && !/^\s+at .*\bnode:|^Node\.js v/.test(line));
  return telling
    .slice(-count)
    .map((line) => line.slice(0, 300))
    .join('\n');
}

/** Whether the project's own code, tests aside, holds the pattern. */
export function codeHas(project: Project, pattern: RegExp): boolean {
  return sources(project).some(([, text]) => pattern.test(text));
}

export function sources(project: Project): [path: string, text: string][] {
  const isTest = /(^|\/)(tests?\/|test_|conftest\.)|[._](test|spec)\.\w+$/;
  return [...project.files].filter(([path]) => /\.(py|[cm]?[jt]sx?)$/.test(path) && !isTest.test(path));
}
