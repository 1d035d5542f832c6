import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Change, Repository } from '../core/repository.js';
import type { Report } from '../core/result.js';
import type { Blobs } from '../core/snapshot.js';
import { loadBase } from '../project/base.js';
import { commitAt, committedFirst, createBranch, type Home, homeOf } from '../project/branch.js';
import { deliver } from '../project/deliver.js';
import { applyEdits, editsOf, patchOf } from '../project/edits.js';
import { entryAt } from '../project/output.js';
import { namesFile } from '../project/request.js';
import { openWorkspace } from '../project/workspace.js';
import { languageOfPath } from '../toolchains/index.js';
import type { Deliverable } from './deliverable.js';
import type { Job } from './job.js';

/**
 * All that a run writes to the user's disk. After a worker's run, the submitter calls it. Doing it twice changes nothing.
 */
export async function publish(
  job: Job,
  { report, revisions }: Deliverable,
  blobs: Blobs,
  notify: (message: string) => Promise<void>,
): Promise<Report> {
  const { repo } = job.task;
  if (repo && report.change) return { ...report, change: await publishChange(job, repo, report, report.change, blobs) };
  const written =
    revisions && (await deliver({ dir: job.out, run: job.run, workspace: openWorkspace(blobs), revisions }));
  if (written && !written.git) await notify('git is not installed, so the project has no history.');
  return report;
}

/** The patch and the notes, then the branch or the files in place. */
async function publishChange(
  job: Job,
  repo: Repository,
  report: Report,
  planned: Change,
  blobs: Blobs,
): Promise<Change> {
  const { run, out } = job;
  const request = job.task.requirement;
  const base = await loadBase(blobs, repo.base);
  const edits = await editsOf(blobs, base, report.snapshot);
  const notes = planned.notes.map((note) => ({ ...note, path: join(out, `${note.name}.md`) }));
  const { uncommitted = [], untracked } = base.git ?? {};
  const taken = [...uncommitted, ...(untracked?.named ?? [])].sort();
  const change: Change = { ...planned, notes, taken, remarks: [...planned.remarks] };
  const others =
    untracked?.others ??
    [...base.files.values()].filter(({ path, hidden, bytes }) => hidden && !bytes && !path.endsWith('/')).length;
  if (others > 0)
    change.remarks.push(
      `Untracked files that are not source were left out (${others}). To use one, name it in the request.`,
    );
  for (const [path, cause] of await openWorkspace(blobs, repo.base).unread({})) {
    const matters = namesFile(request, path) || (languageOfPath(path) && cause.includes('UTF-8'));
    if (matters) change.remarks.push(`${path} ${cause}, so no model has read it.`);
  }
  await mkdir(out, { recursive: true });
  for (const { path, text } of notes) await writeFile(path, text);
  if (edits.length === 0) return change;

  const patch = await patchOf(edits, base.git?.prefix ?? '');
  change.patch = { path: join(out, 'change.patch'), blob: await blobs.put(patch) };
  await writeFile(change.patch.path, patch);
  if (repo.deliver === 'patch' || repo.deliver === 'tests') return change;
  if (!(await entryAt(repo.dir)))
    return { ...change, remarks: [...change.remarks, `${repo.dir} is gone, so there is only a patch.`] };

  const message = `${change.subject?.slice(0, 100) ?? subjectOf(request)}\n\nVerdict: ${report.verdict}. ${report.reason}\n\nSurefoot-Run: ${run}\n`;
  if (job.task.after && repo.deliver !== 'branch') {
    const told = (remark: string): Change => ({ ...change, remarks: [...change.remarks, remark] });
    if (report.verdict === 'failed') return told('It fails its checks, so the project stays as it was.');
    const home: Home =
      repo.deliver === 'commit' ? await homeOf(repo.dir, repo.branch) : { dir: repo.dir, inFolder: true };
    const { conflicts, id } = await commitAt(home, edits, message);
    if (conflicts.length > 0)
      return told(`Nothing was applied, because these have changed since the run began: ${conflicts.join(', ')}.`);
    return {
      ...change,
      repo: home.dir,
      applied: home.inFolder,
      ...(id && home.branch && { commit: { branch: home.branch, id } }),
    };
  }
  if (repo.deliver === 'apply' && report.verdict === 'failed')
    change.remarks.push('A change that fails its checks is not applied.');
  else if (repo.deliver === 'apply') {
    const conflicts = await applyEdits(repo.dir, edits);
    if (conflicts.length === 0) return { ...change, applied: true };
    change.remarks.push(
      `Nothing was applied, because these have changed since the run began: ${conflicts.join(', ')}.`,
    );
  }
  if (!base.git) return change;

  const branching = { dir: repo.dir, base: { ...base, git: base.git }, edits, message };
  const wanted = repo.branch ?? `surefoot/${slugOf(request)}-${run.slice(-6)}`;
  for (const name of [wanted, `surefoot-${run}`]) {
    const commit = await createBranch({ ...branching, name });
    if (commit) return { ...change, branch: { name, commit, uncommitted: committedFirst(base.git, edits) } };
    change.remarks.push(`The branch ${name} could not be made: other work has that name.`);
  }
  return change;
}

export function subjectOf(request: string): string {
  const [sentence = ''] = request.trim().split(/\n|(?<=[.!?]) /, 1);
  const subject = [...sentence.replace(/^#+ |\.$/g, '')];
  return subject.length <= 72 ? subject.join('') : `${subject.slice(0, 71).join('')}…`;
}

function slugOf(request: string): string {
  const words = subjectOf(request)
    .toLowerCase()
    .match(/[a-z\d]{3,20}/g) ?? ['change'];
  return words.slice(0, 4).join('-');
}
