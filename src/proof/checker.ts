import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CheckRequest, Evidence, PackageStatus } from '../core/evidence.js';
import { hashValue } from '../core/hash.js';
import type { Blobs, Snapshot, Workspace } from '../core/snapshot.js';
import type { Task } from '../core/task.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { languageFor } from '../toolchains/index.js';
import { toolchainPool } from '../toolchains/toolchains.js';
import type { Bench } from './bench.js';
import { type Gathering, gather } from './gather.js';
import { changeChecker } from './project/check-change.js';

export interface CheckerSetup {
  task: Task;
  sandbox: Sandbox;
  workspace: Workspace;
  blobs: Blobs;
  cacheDir: string;
  /** How long one command of a case may take. */
  stepMs?: number;
}

export interface Checker {
  /** Finds the language's toolchain, or throws a `setup` error. Its tools then start while the model writes. */
  prepare(language: string): Promise<void>;
  check(request: CheckRequest, signal?: AbortSignal): Promise<Evidence>;
  install(language: string, packages: string[], signal?: AbortSignal): Promise<PackageStatus[]>;
  close(): Promise<void>;
}

export function createChecker(setup: CheckerSetup): Checker {
  const { task, sandbox, workspace, blobs, cacheDir, stepMs = 10_000 } = setup;
  const toolchains = toolchainPool(cacheDir);
  const { toolchainFor, close } = toolchains;
  const programs = new Map<string, Gathering['known']>();

  const checkChange = task.repo && changeChecker(setup, task.repo, toolchains);

  async function check(request: CheckRequest, signal?: AbortSignal): Promise<Evidence> {
    signal?.throwIfAborted();
    const { target, snapshot, suite } = request;
    if (checkChange)
      return { snapshot: hashValue(snapshot), suite: hashValue(suite), results: await checkChange(request, signal) };
    const language = languageFor(target.language);
    const toolchain = await toolchainFor(target.language);
    const packages = request.packages.filter(({ status }) => status === 'installed');
    const dirs: string[] = [];
    const benchFor = async (content: Snapshot): Promise<Bench> => {
      const dir = await mkdtemp(join(tmpdir(), 'surefoot-check-'));
      dirs.push(dir);
      await workspace.checkout(content, dir);
      const files = await workspace.read(content);
      const kind = (await language.kindOf(files)) ?? target.kind;
      const project = { dir, files, entry: target.entry, packages };
      return {
        requirement: task.requirement,
        target: { ...target, kind },
        project,
        toolchain,
        sandbox,
        stepMs,
        blobs,
        signal,
      };
    };
    try {
      const bench = await benchFor(snapshot);
      // The Programmer's test settings must not reach the tests that judge it, nor the Tester's files replace its code.
      const program = Object.entries(snapshot).filter(([path]) => path === target.entry || !language.isTest(path));
      const hasTestFiles = Object.keys(suite.files).length > 0;
      const testerBench = hasTestFiles ? await benchFor({ ...suite.files, ...Object.fromEntries(program) }) : undefined;
      const id = hashValue([task.requirement, target, snapshot, request.packages]);
      const known = { ...programs.get(id) };
      const results = await gather({ request, language, bench, testerBench, testCommand: task.testCommand, known });
      signal?.throwIfAborted();
      programs.set(id, known);
      return { snapshot: hashValue(snapshot), suite: hashValue(suite), results };
    } finally {
      await Promise.all(dirs.map((dir) => rm(dir, { recursive: true, force: true })));
    }
  }

  return {
    check,
    async prepare(language) {
      (await toolchainFor(language)).warm?.();
    },
    async install(language, packages, signal) {
      return (await toolchainFor(language)).install(packages, signal);
    },
    close,
  };
}
