import { realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { loadChain } from '../../chain/load.js';
import { checksAlone } from '../../chain/schema.js';
import { asksForTestChanges } from '../../chain/steps/intent.js';
import { SurefootError } from '../../core/error.js';
import type { Repository } from '../../core/repository.js';
import type { RunResult } from '../../core/result.js';
import type { Target } from '../../core/task.js';
import { newRunId } from '../../journal/runs.js';
import type { Store } from '../../journal/store.js';
import { type BaseFile, storeBase } from '../../project/base.js';
import { checkBranchName } from '../../project/branch.js';
import { latestSubjects, workTreeOf } from '../../project/git.js';
import { checkOutput } from '../../project/output.js';
import { readFolder } from '../../project/pin.js';
import { loadSettings, type Settings, type SettingsInput } from '../../settings/settings.js';
import { languageFor, languageOfPath } from '../../toolchains/index.js';
import { execute } from '../execute.js';
import { type Host, hostOf, withStore } from '../host.js';
import { createTask, type Job } from '../job.js';
import { sequelTo } from './after.js';
import { attached, attachmentsOf } from './attach.js';
import type { RunOptions } from './options.js';

/** `out` is the folder for the patch and any notes. By default it is in Surefoot's own folder. */
export interface ChangeOptions extends RunOptions {
  /** Any folder. By default the git work tree around `cwd`, or else `cwd`. */
  repo?: string;
  /** A finished build or change, by its id. The request goes on from its result, and is delivered where that was. */
  after?: string;
  /** Write the change into the folder instead of making a branch. */
  apply?: boolean;
  /** The new branch's name; false for a patch alone. */
  branch?: string | false;
  /** Whether the project's tests may be changed. By default, only if the request asks for that. */
  editTests?: boolean;
  /** @internal The request is somebody else's text, such as an issue's. */
  quoted?: boolean;
}

/** Changes an existing project. `report.change` says where the result went. It throws and stops as `build` does. */
export function change(request: string, options: ChangeOptions = {}): Promise<RunResult> {
  const host = hostOf(options);
  return withStore(host, async (store) => execute(await changeJob(request, options, store, host), store, host));
}

/** Answers a question about a project, in `report.answer`. That is absent if the words turn out to ask for a change. */
export function question(words: string, options: ChangeOptions = {}): Promise<RunResult> {
  return inFixedChain('question', { deliver: 'answer', examples: false }, words, options);
}

/** Keeps the examples in these words as tests, where the project meets them already. */
export function confirm(words: string, options: ChangeOptions = {}): Promise<RunResult> {
  return inFixedChain('verify', { confirms: true }, words, options);
}

function inFixedChain(
  chain: string,
  how: Partial<Repository>,
  words: string,
  options: ChangeOptions,
): Promise<RunResult> {
  const host = hostOf(options);
  return withStore(host, async (store) => {
    const settings = { ...options.settings, chain, skip: [], effort: 'normal' as const, interactive: false };
    const { task, ...job } = await changeJob(words, { ...options, settings }, store, host);
    if (how.confirms) job.definition.chain = { ...checksAlone(job.definition.chain), name: 'confirm' };
    return execute({ ...job, task: { ...task, repo: task.repo && { ...task.repo, ...how } } }, store, host);
  });
}

/** Pins the project in the store. Any process that shares the store can execute the job. */
export async function changeJob(
  request: string,
  options: ChangeOptions,
  store: Store,
  host: Host,
  workflow = { chain: 'change', examples: true },
): Promise<Job> {
  const { apply, branch } = options;
  if (apply && branch)
    throw new SurefootError('usage', '--apply makes no branch.', { hint: 'Leave out one of the two.' });
  const sequel = options.after === undefined ? undefined : await sequelTo(options.after, store);
  const given = await settingsFor(workflow.chain, options.settings, host);
  const settings = sequel?.inherit(given) ?? given;
  const task = createTask(request, settings);
  const chain = loadChain(settings.chain, host.cwd);
  const run = newRunId();
  const out = options.out === undefined ? join(host.home, 'changes', run) : resolve(host.cwd, options.out);
  await checkOutput(out);

  const dir = sequel?.dir ?? (await projectFolder(options.repo, host.cwd));
  const delivery = {
    deliver: apply ? 'apply' : branch === false ? 'patch' : 'branch',
    branch: branch || undefined,
  } as const;
  const place = sequel?.place ?? delivery;
  const elsewhere = sequel && options.repo !== undefined && (await projectFolder(options.repo, host.cwd)) !== dir;
  if (
    elsewhere ||
    (apply && !sequel?.inFolder && place.deliver !== 'apply') ||
    (branch !== undefined && (branch || 'patch') !== (place.branch ?? place.deliver))
  )
    throw new SurefootError('usage', 'With --after, the change goes where the earlier one went.', {
      hint: 'Leave out --repo, --apply, --branch and --no-branch.',
    });
  const quoted = options.quoted ?? !workflow.examples;
  const wanted = { isSource, request: quoted ? '' : task.requirement, command: settings.testCmd };
  const folder = await (sequel ? sequel.read(wanted) : readFolder(dir, wanted));
  // Surefoot's own folder may lie within the project, as it often does in CI.
  const files = folder.files.filter(({ path }) => !join(dir, path).startsWith(`${host.home}/`));
  if (files.every(({ hidden }) => hidden))
    throw new SurefootError('usage', `${dir} holds no ${files.length > 0 ? 'source code' : 'files'}.`, {
      hint: `${files.length > 0 ? 'Name the file to change in the request. ' : ''}For a new project, use surefoot build.`,
    });
  if (branch && !folder.git) throw new SurefootError('usage', `${dir} is not in git, so it can have no branch.`);
  if (branch && place.deliver === 'branch') await checkBranchName(dir, branch);

  const repo: Repository = {
    dir,
    base: await storeBase(store.blobs, folder.git, files),
    start: {},
    subjects: folder.git?.head ? await latestSubjects(dir) : undefined,
    deliver: place.deliver,
    branch: place.branch,
    editTests: options.editTests ?? (workflow.examples && asksForTestChanges(task.requirement)),
    examples: workflow.examples,
  };
  const has = (path: string): boolean => resolve(host.cwd, path).startsWith(`${dir}/`);
  const fresh = await attachmentsOf({ ...task, quoted }, options.attach, store.blobs, host, has);
  const carried = sequel?.data.filter(({ name }) => !files.some(({ path, bytes }) => path === name && bytes)) ?? [];
  const byName = new Map([...carried, ...(fresh ?? [])].map((file) => [file.name, file]));
  const attachments = byName.size > 0 ? [...byName.values()] : undefined;
  const stillStarts = !settings.language && files.some(({ path }) => path === sequel?.target?.entry);
  const target = (stillStarts && sequel?.target) || targetOf(files, task.requirement, settings.language);
  return {
    run,
    task: attached({ ...task, quoted, target, languageStated: true, repo, after: sequel?.after }, attachments),
    out,
    definition: { chain, settings },
  };
}

const buildFiles =
  /(?:^|\/)(?:package(?:-lock)?\.json|[jt]sconfig[\w.]*\.json|pyproject\.toml|setup\.cfg|pytest\.ini|requirements[\w-]*\.txt|go\.(?:mod|sum)|Cargo\.toml|pom\.xml|CMakeLists\.txt|(?:Make|Docker|Gem)file|\.gitignore|(?:README|CHANGELOG|AGENTS|CLAUDE|SPEC)\.md|schema\.sql|migrations\/.*\.sql)$|\.(?:vue|svelte|s[ac]ss|proto|graphql|gradle)$/;

/** Code, and what it takes to build it. Any other file that git does not track may be private. */
export const isSource = (path: string): boolean => languageOfPath(path) !== null || buildFiles.test(path);

/** The folder that was named, or else the work tree around the working folder, as a real path. */
export async function projectFolder(given: string | undefined, cwd: string): Promise<string> {
  const dir = resolve(cwd, given ?? '.');
  if (!(await stat(dir).catch(() => null))?.isDirectory())
    throw new SurefootError('usage', `${dir} is not a folder.`, { hint: "Name the project's folder with --repo." });
  return realpath(given === undefined ? ((await workTreeOf(dir))?.top ?? dir) : dir);
}

/** The chain and the language in a settings file are meant for `build`, so here only the caller can name them. */
export async function settingsFor(chain: string, given: SettingsInput = {}, host: Host): Promise<Settings> {
  const settings = await loadSettings({ ...given, chain: given.chain ?? chain }, host);
  return { ...settings, language: given.language };
}

const command = /\b(?:python3?|node|tsx) (?:\.\/)?([\w./-]{1,200})/g;

/** The project's main language, and the file that it starts at, which a library does not have. */
export function targetOf(all: BaseFile[], request: string, stated: string | undefined): Target {
  const files = new Set(all.filter(({ hidden }) => !hidden).map(({ path }) => path));
  const counts = new Map<string, number>();
  for (const path of files) {
    const name = languageOfPath(path)?.name;
    // Pages and styles accompany a program in another language more often than they are the program.
    if (name) counts.set(name, (counts.get(name) ?? 0) + (name === 'web' ? 0.1 : 1));
  }
  const started = [...request.matchAll(command)].map(([, path = '']) => path).find((path) => files.has(path));
  const [commonest = 'text'] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const language = languageFor(stated ?? languageOfPath(started ?? '')?.name ?? commonest);
  return { language: language.name, entry: started ?? language.entry, kind: 'command' };
}
