import { realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { CheckResult } from '../../core/evidence.js';
import type { Repository } from '../../core/repository.js';
import type { Workspace } from '../../core/snapshot.js';
import { blobsInMemory } from '../../journal/blobs.js';
import { openStore } from '../../journal/open.js';
import { workTreeOf } from '../../project/git.js';
import { readFolder } from '../../project/pin.js';
import { readStaged } from '../../project/revisions.js';
import { inScratch } from '../../project/scratch.js';
import { openWorkspace } from '../../project/workspace.js';
import { isOpenStub, newProblems } from '../../proof/static-checks.js';
import { areDocuments, describeWeakening } from '../../proof/verdict.js';
import { execute } from '../../run/execute.js';
import type { Host } from '../../run/host.js';
import { isSource, projectFolder } from '../../run/start/change.js';
import { pin } from '../../run/start/review.js';
import { verifyJob } from '../../run/start/verify.js';
import { languageOfPath } from '../../toolchains/index.js';
import { toolchainPool } from '../../toolchains/toolchains.js';
import { memo } from './memo.js';
import type { Judgement } from './review-commit.js';

/** After an edit: what static analysis finds in this file, and did not at the last commit. No code is run. */
export async function checkFile(file: string, host: Host): Promise<Judgement> {
  if (!languageOfPath(file) && !file.endsWith('.json')) return {};
  const dir = await projectFolder(undefined, host.cwd);
  const path = relative(dir, await realpath(file));
  const work = path.startsWith('../') ? null : await uncommittedWork(dir, host);
  if (!work || !Object.hasOwn(work.repo.start, path)) return {};
  const { workspace } = work;
  const [before, files] = [await workspace.files({}), await workspace.files(work.repo.start)];
  const tools = toolchainPool(join(host.home, 'cache'));
  const project = { dir, files, entry: path, packages: [] };
  return judged(await newProblems(before, project, [path], tools).finally(tools.close));
}

/** At a stop: `verify` with no model. Each state is judged once, and in a store that is then thrown away. */
export async function checkWork(host: Host, isAgain = false): Promise<Judgement> {
  const dir = await projectFolder(undefined, host.cwd);
  const work = await uncommittedWork(dir, host);
  if (!work) return {};
  const seen = await memo(host.home, ['stop', dir], [work.repo.base, work.repo.start]);
  // Claude was sent back and has changed nothing, so the user has yet to hear of it.
  if (seen.known) return isAgain && seen.note ? { objection: seen.note } : {};

  const { report, stop } = await inScratch(async (home) => {
    const store = await openStore({ home });
    try {
      return await execute(await verifyJob({ repo: dir }, store, host), store, { ...host, executor: undefined });
    } finally {
      await store.close();
    }
  });
  if (!report) return { caveat: `Surefoot could not check the work. ${stop?.message} ${stop?.hint ?? ''}`.trim() };
  const { objection, caveat } = judged(report.checks.filter((check) => !isOpenStub(check)));
  const weakened = report.weakened?.map(describeWeakening).join('\n');
  const stubs = report.checks.find(isOpenStub)?.detail;
  const objections = [
    objection,
    weakened && `This work weakens the project's tests. Restore them, or tell the user why not.\n\n${weakened}`,
    stubs && `This work leaves code to be written. Write it, or tell the user why not.\n\n${stubs}`,
  ];
  const told = objections.filter(Boolean).join('\n\n');
  await seen.keep(told);
  return {
    objection: told || undefined,
    caveat:
      report.verdict === 'unproven' && !areDocuments(report.judged ?? [])
        ? [`Surefoot: unproven. ${report.reason}`, caveat].filter(Boolean).join('\n\n')
        : undefined,
  };
}

interface Work {
  repo: Repository;
  workspace: Workspace;
}

/** The folder as a change to its last commit. It is held in memory: a check after every edit must not fill the store. */
async function uncommittedWork(dir: string, { home }: Host): Promise<Work | null> {
  if (!(await workTreeOf(dir))) return null;
  const { git, files } = await readFolder(dir, { isSource });
  const paths = git?.uncommitted.filter((path) => !join(dir, path).startsWith(`${home}/`)) ?? [];
  if (paths.length === 0) return null;
  const blobs = blobsInMemory();
  const live = new Map(files.map((file) => [file.path, file]));
  const changed = new Map(paths.map((path) => [path, live.get(path) ?? null]));
  const pinned = await pin(blobs, { before: (await readStaged(dir)).before, changed });
  const repo: Repository = { dir, ...pinned, deliver: 'findings', editTests: true, examples: false };
  return { repo, workspace: openWorkspace(blobs, repo.base) };
}

function judged(results: CheckResult[]): Judgement {
  const told = (status: CheckResult['status'], opening: string): string | undefined => {
    const some = results.filter((result) => result.status === status);
    return some.length > 0
      ? [opening, ...some.map(({ title, detail }) => `${title}:\n${detail}`)].join('\n\n')
      : undefined;
  };
  return {
    objection: told('fail', 'Surefoot found failures that the last commit does not have.'),
    caveat: told('not-run', 'Surefoot could not run these checks.'),
  };
}
