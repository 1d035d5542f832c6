import { resolve } from 'node:path';
import { clip } from '../../agent/template.js';
import { loadChain } from '../../chain/load.js';
import { SurefootError } from '../../core/error.js';
import { type FailOn, failOnLevels, type Repository } from '../../core/repository.js';
import type { ReviewFinding, RunResult } from '../../core/result.js';
import type { Blobs, FileRef, Snapshot } from '../../core/snapshot.js';
import { newRunId } from '../../journal/runs.js';
import { storeBase } from '../../project/base.js';
import { workTreeOf } from '../../project/git.js';
import { type Comparison, readRange, readStaged } from '../../project/revisions.js';
import { isSecretFile } from '../../project/secret-files.js';
import { maskSecrets } from '../../project/secrets.js';
import { execute } from '../execute.js';
import { hostOf, withStore } from '../host.js';
import { createTask } from '../job.js';
import { projectFolder, settingsFor, targetOf } from './change.js';
import type { RunOptions } from './options.js';

export interface ReviewOptions extends Omit<RunOptions, 'out'> {
  /** By default the git work tree around `cwd`. */
  repo?: string;
  /** A commit, or a range such as `main..HEAD`. Without it, the staged changes. */
  range?: string;
  /** What the change is meant to do, such as a pull request's text. By default the commits' messages. */
  description?: string;
  /** Stored with the run, so that it also decides the exit code of `surefoot resume`. */
  failOn?: FailOn;
}

export interface ReviewResult extends RunResult {
  /** The weightiest first. Empty for a run that was stopped. */
  findings: ReviewFinding[];
}

const maxDescription = 3000;

/** Reviews a change that git holds, and writes nothing to the repository. Null means that there is nothing to review. */
export async function review(options: ReviewOptions = {}): Promise<ReviewResult | null> {
  const host = hostOf(options);
  const settings = await settingsFor('review', options.settings, host);
  const chain = loadChain(settings.chain, host.cwd);
  const dir = await projectFolder(options.repo, host.cwd);
  if (!(await workTreeOf(dir)))
    throw new SurefootError('usage', `${dir} is not in a git repository.`, { hint: 'Name one with --repo.' });

  const { range, failOn } = options;
  const index = options.repo === undefined ? host.env.GIT_INDEX_FILE : undefined;
  const compared =
    range === undefined
      ? { ...(await readStaged(dir, index && resolve(dir, index))), messages: '' }
      : await readRange(dir, range);
  if (compared.changed.size === 0) return null;
  const description = maskSecrets(clip((options.description ?? compared.messages).trim(), maxDescription));
  const subject = `Review ${range ?? 'the staged changes'}.`;
  const task = createTask(description ? `${subject} The author says:\n\n${description}` : subject, settings);

  return withStore(host, async (store) => {
    const { base, start } = await pin(store.blobs, compared);
    const repo: Repository = { dir, base, start, deliver: 'findings', editTests: true, examples: false, failOn };
    const changed = [...compared.changed.values()].flatMap((file) => file ?? []);
    const target = targetOf([...compared.before, ...changed], '', settings.language);
    const job = { run: newRunId(), task: { ...task, target, repo }, out: dir, definition: { chain, settings } };
    const result = await execute(job, store, host);
    return { ...result, findings: result.report?.review?.findings ?? [] };
  });
}

/** The findings that fail a review. */
export function failing(findings: ReviewFinding[], failOn: FailOn): ReviewFinding[] {
  const rank = ({ confirmedBy, severity }: ReviewFinding): number =>
    failOnLevels.indexOf(confirmedBy ? 'confirmed' : severity);
  return findings.filter((finding) => rank(finding) <= failOnLevels.indexOf(failOn));
}

/** A snapshot holds only plain files that may be shown. Anything else that changed is pinned as it is afterwards. */
export async function pin(blobs: Blobs, { before, changed }: Comparison): Promise<{ base: string; start: Snapshot }> {
  const files = new Map(before.map((file) => [file.path, file]));
  const start: [string, FileRef | null][] = [];
  for (const [path, file] of changed) {
    // A file for secrets has no content here, so a marker is all that says it is being committed.
    if (isSecretFile(path) && !file) continue;
    if (isSecretFile(path) || !file) start.push([path, null]);
    else if (!file.bytes || file.hidden || file.mode === '120000') files.set(path, file);
    else start.push([path, { hash: await blobs.put(file.bytes), executable: file.mode === '100755' }]);
  }
  return { base: await storeBase(blobs, null, [...files.values()]), start: Object.fromEntries(start) };
}
