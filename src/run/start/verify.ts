import { join, resolve } from 'node:path';
import { loadChain } from '../../chain/load.js';
import { checksAlone } from '../../chain/schema.js';
import { SurefootError } from '../../core/error.js';
import type { Repository } from '../../core/repository.js';
import type { RunResult } from '../../core/result.js';
import { newRunId } from '../../journal/runs.js';
import type { Store } from '../../journal/store.js';
import { commitOf, git, gitList } from '../../project/git.js';
import { checkOutput } from '../../project/output.js';
import { readFolder } from '../../project/pin.js';
import { type Comparison, readCommit } from '../../project/revisions.js';
import { execute } from '../execute.js';
import { type Host, hostOf, withStore } from '../host.js';
import { createTask, type Job } from '../job.js';
import { attached, attachmentsOf } from './attach.js';
import { isSource, projectFolder, settingsFor, targetOf } from './change.js';
import type { RunOptions } from './options.js';
import { programIn } from './program.js';
import { pin } from './review.js';

export interface VerifyOptions extends RunOptions {
  /** What the code is meant to do. Without it, no model is called. */
  requirement?: string;
  /** By default the git work tree around `cwd`. */
  repo?: string;
  /** Judge all that was done since this revision. By default the uncommitted work, or else the whole project. */
  base?: string;
  /** False: only the project's checks, the examples, the probes and the mutants. */
  model?: boolean;
}

/** Judges code that somebody else wrote, and changes nothing. The Tester's tests are the patch of `report.change`. */
export function verify(options: VerifyOptions = {}): Promise<RunResult> {
  const host = hostOf(options);
  return withStore(host, async (store) => execute(await verifyJob(options, store, host), store, host));
}

export async function verifyJob(options: VerifyOptions, store: Store, host: Host): Promise<Job> {
  const { requirement, base } = options;
  const settings = await settingsFor('verify', options.settings, host);
  const whole = loadChain(settings.chain, host.cwd);
  const chain = options.model === false || requirement === undefined ? checksAlone(whole) : whole;
  const run = newRunId();
  const out = options.out === undefined ? join(host.home, 'changes', run) : resolve(host.cwd, options.out);
  await checkOutput(out);

  const dir = await projectFolder(options.repo, host.cwd);
  const { subject, ...work } = await readWork(
    dir,
    base,
    { request: requirement, command: settings.testCmd },
    host.home,
  );
  const task = createTask(requirement ?? subject, settings);
  const examples = requirement !== undefined;
  const repo: Repository = { dir, ...(await pin(store.blobs, work)), deliver: 'tests', editTests: true, examples };
  const files = [...work.before, ...[...work.changed.values()].flatMap((file) => file ?? [])];
  const usual = targetOf(files, task.requirement, settings.language);
  const shown = files.filter(({ path, hidden }) => !hidden && work.changed.get(path) !== null);
  const texts = new Map(shown.map(({ path, bytes }) => [path, bytes?.toString() ?? '']));
  const target = await programIn(texts, usual);
  const attachments = await attachmentsOf(task, options.attach, store.blobs, host, (name) =>
    files.some(({ path }) => path === name),
  );
  return {
    run,
    task: attached({ ...task, target, languageStated: true, repo }, attachments),
    out,
    definition: { chain, settings },
  };
}

/** The folder as a change to the commit that it is judged against, which for a whole project is none. */
async function readWork(
  dir: string,
  base: string | undefined,
  words: { request?: string; command?: string },
  home: string,
): Promise<Comparison & { subject: string }> {
  const folder = await readFolder(dir, { isSource, ...words });
  const isOurs = (path: string): boolean => join(dir, path).startsWith(`${home}/`);
  const live = folder.files.filter(({ path }) => !isOurs(path));
  const head = folder.git && (await commitOf(dir, 'HEAD'));
  const from = base === undefined ? head : await forkPoint(dir, base, Boolean(head));
  const since =
    from && from !== head
      ? await gitList(dir, ['diff', '-z', '--name-only', '--no-renames', '--relative', from, '--'])
      : [];
  const paths = [...new Set([...since, ...(folder.git?.uncommitted ?? [])])].filter((path) => !isOurs(path));
  if (from && paths.length > 0) {
    const before = [...live.filter(({ path }) => !paths.includes(path)), ...(await readCommit(dir, from, paths))];
    const changed = new Map(paths.map((path) => [path, live.find((file) => file.path === path) ?? null]));
    const subjects = from === head ? '' : await git(dir, ['log', '--format=%s', '--max-count=20', `${from}..HEAD`]);
    return {
      before,
      changed,
      subject: `Verify ${base ? `the work since ${base}` : 'the uncommitted work'}.\n\n${subjects}`.trim(),
    };
  }
  if (base !== undefined)
    throw new SurefootError('usage', `Nothing has changed since ${base}.`, {
      hint: 'Name an earlier commit, or leave out --base to judge the whole project.',
    });
  const shown = live.filter(({ hidden }) => !hidden);
  if (shown.length === 0)
    throw new SurefootError('usage', `${dir} holds no files.`, { hint: "Name the project's folder with --repo." });
  const changed = new Map(shown.map((file) => [file.path, file]));
  return { before: live.filter(({ hidden }) => hidden), changed, subject: 'Verify the whole project.' };
}

/** Where the work left `base`, so that what others have added to it since is not taken for a deletion. */
async function forkPoint(dir: string, base: string, inGit: boolean): Promise<string> {
  const commit = inGit && (await commitOf(dir, base));
  const shared = commit && (await git(dir, ['merge-base', commit, 'HEAD'], { tolerate: [1] }));
  if (shared) return shared;
  throw new SurefootError(
    'usage',
    commit ? `${base} shares no history with HEAD.` : `There is no commit "${base}" in ${dir}.`,
    {
      hint: 'Give --base a branch or a commit. In a shallow clone, fetch more history first.',
    },
  );
}
