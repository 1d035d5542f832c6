import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import type { CheckResult, Evidence, PackageStatus, Suite, Verdict } from '../../src/core/evidence.js';
import type { Target } from '../../src/core/task.js';
import { openStore } from '../../src/journal/open.js';
import { openWorkspace } from '../../src/project/workspace.js';
import { type CheckerSetup, createChecker } from '../../src/proof/checker.js';
import { faultsIn, meetsExpectations } from '../../src/proof/verdict.js';
import { openSandbox } from '../../src/sandbox/open.js';
import { readTesterCases } from '../../src/spec/cases.js';
import { readExamples } from '../../src/spec/examples.js';
import { readTarget } from '../../src/spec/target.js';

interface Options {
  requirement?: string;
  target?: Partial<Target>;
  testCommand?: string;
  /** The Tester's transcripts. */
  cases?: string[];
  testFiles?: Record<string, string>;
  withdrawn?: string[];
  packages?: PackageStatus[];
  signal?: AbortSignal;
}

interface Checked {
  /** Before any challenge. */
  verdict: Verdict;
  evidence: Evidence;
  byId: Record<string, CheckResult>;
}

/** Checks programs in the real sandbox. One checker serves a test file, so that its static checker stays warm. */
export function useChecker(
  stepMs = 10_000,
): (program: string | Record<string, string>, options?: Options) => Promise<Checked> {
  let setup: CheckerSetup;
  let checker: ReturnType<typeof createChecker>;
  let close: () => Promise<void>;
  beforeAll(async () => {
    const home = await mkdtemp(join(tmpdir(), 'surefoot-test-'));
    const store = await openStore({ home });
    const { blobs } = store;
    setup = {
      sandbox: await openSandbox('auto'),
      workspace: openWorkspace(blobs),
      blobs,
      cacheDir: join(home, 'cache'),
      stepMs,
    };
    checker = createChecker(setup);
    close = async () => {
      await checker.close();
      await store.close();
      await rm(home, { recursive: true, force: true });
    };
  });
  afterAll(() => close());

  return async (program, options = {}) => {
    const { requirement = 'Write a program.', testCommand, packages = [] } = options;
    const target = { ...readTarget(requirement).target, ...options.target };
    Object.assign(setup, { requirement, testCommand });
    const write = (files: Record<string, string>) => setup.workspace.write({}, Object.entries(files));
    const examples = readExamples(requirement, target).examples.map((example) => example.case);
    const reply = (options.cases ?? []).map((text) => `\`\`\`\n${text}\n\`\`\`\n`).join('');
    const suite: Suite = {
      cases: [...examples, ...readTesterCases(reply, target, examples).cases],
      files: await write(options.testFiles ?? {}),
      withdrawn: (options.withdrawn ?? []).map((id) => ({ id, title: id, reason: 'wrong' })),
    };
    const snapshot = await write(typeof program === 'string' ? { [target.entry]: program } : program);
    const evidence = await checker.check({ target, snapshot, suite, packages }, options.signal);
    return {
      verdict: faultsIn(evidence).length > 0 ? 'failed' : meetsExpectations(evidence) ? 'passed' : 'unproven',
      evidence,
      byId: Object.fromEntries(evidence.results.map((result) => [result.id, result])),
    };
  };
}
