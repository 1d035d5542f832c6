import { join } from 'node:path';
import type { CheckRequest, Evidence } from '../core/evidence.js';
import { hashValue } from '../core/hash.js';
import type { Repository } from '../core/repository.js';
import type { Blobs, Snapshot, Workspace } from '../core/snapshot.js';
import { inScratch } from '../project/scratch.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { languageFor } from '../toolchains/index.js';
import { toolchainPool } from '../toolchains/toolchains.js';
import { type Bench, isSmall, type Round } from './bench.js';
import { challenge } from './challenge/index.js';
import type { Budget } from './challenge/stage.js';
import { runChecks } from './checks.js';
import { type SettingUp, settingUp } from './setting-up.js';

export interface CheckerSetup {
  sandbox: Sandbox;
  workspace: Workspace;
  blobs: Blobs;
  cacheDir: string;
  /** What was asked for, if anything. It tells which ports, files and packages the program may rely on. */
  requirement?: string;
  /** The user's own check: a shell command that exits 0 when the project is right. */
  testCommand?: string;
  /** Absent where the workspace has no base. */
  repo?: Pick<Repository, 'dir' | 'editTests' | 'deliver' | 'confirms'>;
  /** How long one command of a case may take. */
  stepMs?: number;
  /** How long a challenge may take. */
  challengeMs?: number;
}

type Subject = Pick<CheckRequest, 'target' | 'snapshot' | 'packages'>;

export interface Checker extends SettingUp {
  /** Finds the language's toolchain, or throws a `setup` error. Its tools then start while the model writes. */
  prepare(language: string): Promise<void>;
  check(request: CheckRequest, signal?: AbortSignal): Promise<Evidence>;
  /** Lends a checkout, from which `inBox` opens boxes. `masked` hides the secrets, for boxes that a model sees into. */
  lend<T>(
    subject: Subject & { masked?: boolean },
    work: (bench: Bench) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T>;
  close(): Promise<void>;
}

/** Checks snapshots of one project. It needs no task, chain or model. */
export function createChecker(setup: CheckerSetup): Checker {
  const { sandbox, workspace, blobs, repo, stepMs = repo ? 30_000 : 10_000 } = setup;
  const tools = toolchainPool(setup.cacheDir);
  const remembered = new Map<string, unknown>();

  async function benchIn(dir: string, subject: Subject & { masked?: boolean }, signal?: AbortSignal): Promise<Bench> {
    const { target, snapshot, masked } = subject;
    await workspace.checkout(snapshot, dir, { masked });
    const files = await workspace.files(snapshot);
    const shown = !repo || isSmall(files) ? await languageFor(target.language).kindOf(files) : null;
    const packages = subject.packages.filter(({ status }) => status === 'installed');
    return {
      requirement: setup.requirement ?? '',
      target: { ...target, kind: shown ?? target.kind },
      project: { dir, files, entry: target.entry, packages, live: repo?.dir },
      toolchain: await tools.toolchainFor(target.language),
      ...{ tools, sandbox, stepMs, blobs, signal },
    };
  }

  async function roundIn(scratch: string, request: CheckRequest, signal?: AbortSignal): Promise<Round> {
    const benches = new Map<string, Promise<Bench>>();
    const benchFor = (snapshot: Snapshot): Promise<Bench> => {
      const name = hashValue(snapshot).slice(0, 16);
      const bench = benches.get(name) ?? benchIn(join(scratch, name), { ...request, snapshot }, signal);
      benches.set(name, bench);
      return bench;
    };
    const { requirement = '', testCommand } = setup;
    return {
      ...{ request, requirement, testCommand, workspace, tools },
      repo: repo && { ...repo, editTests: repo.editTests || request.suite.editTests === true },
      before: await workspace.files({}),
      after: await workspace.files(request.snapshot),
      async once<T>(what: unknown, snapshot: Snapshot, work: (bench: Bench) => Promise<T>) {
        const key = hashValue([what, snapshot, requirement, request.target, request.packages]);
        if (!remembered.has(key)) remembered.set(key, await work(await benchFor(snapshot)));
        return remembered.get(key) as T;
      },
    };
  }

  /** Programs print, and mutants quote, what the project holds. */
  async function masked<T>(value: T): Promise<T> {
    if (typeof value === 'string') return (await workspace.mask(value)) as T;
    if (Array.isArray(value)) return (await Promise.all(value.map(masked))) as T;
    if (!value || typeof value !== 'object') return value;
    const isName = (key: string): boolean => /^(?:id|rival|screenshot)$/.test(key);
    const fields = Object.entries(value).map(async ([key, field]) => [key, isName(key) ? field : await masked(field)]);
    return Object.fromEntries(await Promise.all(fields));
  }

  function budgetFor({ target, suite }: CheckRequest): Budget {
    const drivesApp =
      (target.kind === 'page' || target.kind === 'server' || repo?.deliver === 'tests') &&
      Object.keys(suite.files).length > 0;
    const mayBeSlow = !repo || drivesApp;
    const { challengeMs } = setup;
    return { budgetMs: challengeMs ?? 60_000, graceMs: challengeMs === undefined && mayBeSlow ? 540_000 : 0 };
  }

  const lend: Checker['lend'] = (subject, work, signal) =>
    inScratch(async (dir) => work(await benchIn(dir, subject, signal)));

  return {
    async check(request, signal) {
      signal?.throwIfAborted();
      const found = await inScratch(async (scratch): Promise<Pick<Evidence, 'results' | 'challenge'>> => {
        const round = await roundIn(scratch, request, signal);
        const results = await runChecks(round);
        return request.challenge ? challenge(round, results, request.challenge, budgetFor(request)) : { results };
      });
      signal?.throwIfAborted();
      return { snapshot: hashValue(request.snapshot), suite: hashValue(request.suite), ...(await masked(found)) };
    },
    lend,
    ...settingUp({ workspace, sandbox, live: repo?.dir }, tools, lend),
    async prepare(language) {
      (await tools.toolchainFor(language)).warm?.();
    },
    close: tools.close,
  };
}
