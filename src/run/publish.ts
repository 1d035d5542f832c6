import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Change, Repository } from '../core/repository.js';
import type { Report } from '../core/result.js';
import type { Blobs, Revision, Workspace } from '../core/snapshot.js';
import { loadBase } from '../project/base.js';
import { createBranch } from '../project/branch.js';
import { deliver } from '../project/deliver.js';
import { applyEdits, editsOf, patchOf } from '../project/edits.js';
import { entryAt } from '../project/output.js';
import type { Job } from './job.js';

/** All that a new project's run writes to the user's disk. After a worker's run, the submitter calls it. */
export async function publishProject(
  { run, out }: Job,
  { report, revisions }: { report: Report; revisions: Revision[] },
  workspace: Workspace,
  notify: (message: string) => Promise<void>,
): Promise<Report> {
  const { git } = await deliver({ dir: out, run, workspace, revisions });
  if (!git) await notify('git is not installed, so the project has no history.');
  return report;
}

/**
 * All that a run on an existing project writes to the user's disk: the patch and the notes, then the branch or the
 * files in place. Doing it twice changes nothing.
 */
export async function publishChange(job: Job, report: Report, blobs: Blobs): Promise<Report> {
  const { repo } = job.task;
  return repo && report.change ? { ...report, change: await publish(job, repo, report, report.change, blobs) } : report;
}

async function publish(job: Job, repo: Repository, report: Report, planned: Change, blobs: Blobs): Promise<Change> {
  const { run, out } = job;
  const request = job.task.requirement;
  const base = await loadBase(blobs, repo.base);
  const edits = await editsOf(blobs, base, report.snapshot);
  const notes = planned.notes.map((note) => ({ ...note, path: join(out, `${note.name}.md`) }));
  const change: Change = { ...planned, notes, remarks: [...planned.remarks] };
  await mkdir(out, { recursive: true });
  for (const { path, text } of notes) await writeFile(path, text);
  if (edits.length === 0) return change;

  const patch = await patchOf(edits, base.git?.prefix ?? '');
  change.patch = { path: join(out, 'change.patch'), blob: await blobs.put(patch) };
  await writeFile(change.patch.path, patch);
  if (repo.deliver === 'patch') return change;
  if (!(await entryAt(repo.dir)))
    return { ...change, remarks: [...change.remarks, `${repo.dir} is gone, so there is only a patch.`] };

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

  const message = `${subjectOf(request)}\n\nVerdict: ${report.verdict}. ${report.reason}\n\nSurefoot-Run: ${run}\n`;
  const branching = { dir: repo.dir, base: { ...base, git: base.git }, edits, message };
  const wanted = repo.branch ?? `surefoot/${slugOf(request)}-${run.slice(-6)}`;
  for (const name of [wanted, `surefoot-${run}`]) {
    const commit = await createBranch({ ...branching, name });
    if (commit) return { ...change, branch: { name, commit, uncommitted: base.git.uncommitted } };
    change.remarks.push(`The branch ${name} could not be made: other work has that name.`);
  }
  return change;
}

function subjectOf(request: string): string {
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
