import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Box, Exit, Sandbox } from '../../sandbox/sandbox.js';
import { linesOf, sameJson } from '../../toolchains/cases.js';
import type { Project } from '../../toolchains/index.js';
import { languageFor } from '../../toolchains/index.js';
import { toolchainPool } from '../../toolchains/toolchains.js';
import type { HiddenCheck } from './tasks.js';

export interface Examiner {
  /** Whether each check passes. It throws where a check could not be run. */
  examine(project: Omit<Project, 'entry'>, language: string, checks: HiddenCheck[]): Promise<boolean[]>;
  close(): Promise<void>;
}

interface Options {
  sandbox: Sandbox;
  cacheDir: string;
  signal?: AbortSignal;
  stepMs?: number;
}

/** Runs hidden checks. The expected results stay in this process: a program sees only its input. */
export function createExaminer({ sandbox, cacheDir, signal, stepMs = 10_000 }: Options): Examiner {
  const { toolchainFor, close } = toolchainPool(cacheDir);
  return {
    async examine(given, name, checks) {
      const language = languageFor(name);
      const project = { ...given, entry: language.entry };
      // Without this, the interpreter's own complaint would pass a check that expects an error.
      if (!project.files.get(project.entry)?.trim()) return checks.map(() => false);
      const toolchain = await toolchainFor(name);
      const setup = await toolchain.boxSetup(project, { sandbox, signal });
      const start = [toolchain.start(project)?.[0] ?? '', join(project.dir, project.entry)];
      const passed: boolean[] = [];
      for (const check of checks) {
        const readable = [...(setup.readable ?? []), project.dir];
        const box = await sandbox.open({ ...setup, project: '', readable, limits: { timeMs: stepMs }, signal });
        passed.push(await passes(check, start, box).finally(box.close));
        signal?.throwIfAborted();
      }
      return passed;
    },
    close,
  };
}

async function passes(check: HiddenCheck, start: string[], box: Box): Promise<boolean> {
  for (const [path, text] of Object.entries(check.files)) await box.write(path, text);
  for (const step of check.steps) {
    if (!meets(step, await box.run({ argv: [...start, ...step.args], stdin: step.stdin }))) return false;
  }
  for (const [path, text] of Object.entries(check.expectFiles)) {
    // What cannot be read, such as a folder of that name, is the program's doing.
    const bytes = await box.read(path).catch(() => null);
    if (!bytes || !sameText(text, Buffer.from(bytes).toString())) return false;
  }
  return true;
}

function meets(step: HiddenCheck['steps'][number], { code, limit, stdout }: Exit): boolean {
  return (
    limit === null &&
    code === step.exit &&
    (step.stdout === undefined || sameText(step.stdout, stdout)) &&
    (step.stdoutJson === undefined || sameJson(JSON.stringify(step.stdoutJson), stdout))
  );
}

function sameText(expected: string, got: string): boolean {
  return isDeepStrictEqual(linesOf(expected), linesOf(got));
}
