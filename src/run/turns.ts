import { realpath } from 'node:fs/promises';
import { clip } from '../agent/template.js';
import { SurefootError } from '../core/error.js';
import type { Recorded } from '../core/events.js';
import type { Change, Repository } from '../core/repository.js';
import type { RunResult, RunSummary } from '../core/result.js';
import type { Task } from '../core/task.js';
import type { Store } from '../journal/store.js';
import { type BaseFile, loadBase, type PinnedBase } from '../project/base.js';
import { commitAt, filesAt, type Home, homeOf, isAncestor } from '../project/branch.js';
import { editsOf, type FileEdit, mergedInto, patchOf } from '../project/edits.js';
import { commitOf } from '../project/git.js';
import { type StoreOptions, withStore } from './host.js';
import { resultOf } from './inspect.js';
import { subjectOf } from './publish.js';
import { mergeRecords } from './records.js';

/** One run of a conversation: a build or a change, and the requests that follow it. */
export interface Turn extends RunResult {
  task: Task;
  /** What the person said while it ran. */
  feedback: string[];
}

/** The runs of the conversation that this run belongs to, oldest first. */
export async function conversationOf(store: Store, id: string): Promise<RunSummary[]> {
  const { run, first = run } = await store.summary(id);
  return (await store.runs()).filter((other) => (other.first ?? other.run) === first).reverse();
}

export async function turnOf(store: Store, id: string): Promise<Turn> {
  const summary = await store.summary(id);
  const events: Recorded[] = await store.events(summary.run);
  const task = events.find((event) => event.type === 'run.started')?.task;
  if (!task) throw new SurefootError('usage', `Run ${summary.run} has no record of its start.`);
  const feedback = events.flatMap((event) => (event.type === 'consult' && event.result.feedback) || []);
  const { report } = resultOf(summary, events);
  const change = report?.change && !report.change.patch && (await store.records.get<Change>('delivery', summary.run));
  return { ...summary, report: change ? { ...report, change } : report, task, feedback };
}

export async function turnsOf(store: Store, id: string): Promise<Turn[]> {
  return Promise.all((await conversationOf(store, id)).map(({ run }) => turnOf(store, run)));
}

/** Whether later requests build on this turn's change. One that failed or met a conflict left the project as it was. */
export function isKept({ task, report, undone, applied }: Turn): boolean {
  if (!report || undone) return false;
  if (!report.change || applied) return !task.repo || Boolean(applied);
  const { change, verdict } = report;
  if (task.repo?.deliver === 'apply' || task.repo?.deliver === 'commit')
    return change.applied || Boolean(change.commit);
  return Boolean(change.branch) || (Boolean(change.patch) && verdict !== 'failed');
}

/** Where the conversation's next change goes. Undefined while it has only had questions. */
export async function placeOf(turns: Turn[]): Promise<Pick<Repository, 'dir' | 'deliver' | 'branch'> | undefined> {
  const opening = turns.find(({ task }) => task.repo?.deliver !== 'answer');
  if (!opening) return undefined;
  const { repo } = opening.task;
  const dir = await realpath(repo?.dir ?? opening.out).catch(() => {
    throw new SurefootError('usage', `${repo?.dir ?? opening.out} is gone.`, {
      hint: 'If it has moved, name it with --repo in place of --after.',
    });
  });
  if (!repo) return { dir, deliver: 'commit' };
  const made =
    repo.deliver === 'branch' && turns.findLast(({ report }) => report?.change?.branch)?.report?.change?.branch;
  if (!made) return { dir, deliver: repo.deliver, branch: repo.branch };
  if (await commitOf(dir, `refs/heads/${made.name}`)) return { dir, deliver: 'commit', branch: made.name };
  if (await isAncestor(dir, made.commit, 'HEAD')) return { dir, deliver: 'branch' };
  throw new SurefootError('usage', `The branch ${made.name} is gone.`, {
    hint: 'To go on from the folder as it is, leave out --after.',
  });
}

const mostSaid = 6000;

/** The conversation for a prompt. Past the limit, the oldest turns after the first give way. */
export function whatWasSaid(turns: Turn[]): string {
  const entries = turns.flatMap((turn) => {
    const { report, requirement, feedback, undone } = turn;
    if (!report || (turn.task.repo?.deliver === 'answer' && !report.answer)) return [];
    const fate = undone
      ? 'The customer undid this.'
      : isKept(turn)
        ? `Done (${report.verdict}).`
        : `This is not in the project. ${report.reason}`;
    const lines = [requirement, ...feedback].map((words) => `Customer: ${clip(words, 800)}`);
    return [...lines, `Team: ${clip(report.answer ?? fate, 800)}`].join('\n');
  });
  while (entries.length > 2 && entries.join().length > mostSaid) entries.splice(1, 1);
  return entries.join('\n\n');
}

async function baseOf(store: Store, { repo }: Task): Promise<PinnedBase> {
  return repo ? loadBase(store.blobs, repo.base) : { git: null, files: new Map() };
}

async function editsIn(store: Store, { task, report }: Turn): Promise<FileEdit[]> {
  return editsOf(store.blobs, await baseOf(store, task), report?.snapshot ?? {});
}

/** What one turn changed. A build's patch adds every file. */
export async function patchOfTurn(store: Store, id: string): Promise<Buffer> {
  return patchOf(await editsIn(store, await turnOf(store, id)), '');
}

/** The edits that bring the files up to these turns, in order. */
export async function withTurns(
  store: Store,
  turns: Turn[],
  filesOf: (paths: string[]) => Promise<Map<string, BaseFile>>,
): Promise<FileEdit[]> {
  const changes = await Promise.all(turns.map((turn) => editsIn(store, turn)));
  const paths = [...new Set(changes.flat().map(({ path }) => path))];
  const before = await filesOf(paths);
  // The user may have applied some of the patches by hand, so a conflict is tried again without the earliest.
  let conflicts: string[] = [];
  for (let from = 0; from < changes.length; from++) {
    const files = new Map(before);
    const met: string[] = [];
    for (const edits of changes.slice(from)) {
      const merged = await mergedInto(files, edits, mergeRecords);
      met.push(...merged.conflicts);
      for (const { path, after } of merged.edits) after ? files.set(path, after) : files.delete(path);
    }
    if (met.length === 0)
      return paths.flatMap((path) =>
        files.get(path) === before.get(path) ? [] : { path, before: before.get(path), after: files.get(path) },
      );
    if (from === 0) conflicts = met;
    // Only a turn whose lines were since replaced by a later one may be passed over.
    const later = new Set(
      changes
        .slice(from + 1)
        .flat()
        .map(({ path }) => path),
    );
    const own = await mergedInto(before, changes[from] ?? [], mergeRecords);
    if (own.edits.length > 0 || own.conflicts.some((path) => !later.has(path))) break;
  }
  return refuseConflicts(conflicts, 'Make the change by hand from its patch, or ask for it again.') ?? [];
}

function refuseConflicts(paths: string[], hint: string): undefined {
  if (paths.length === 0) return undefined;
  throw new SurefootError(
    'usage',
    `The same lines of ${[...new Set(paths)].join(', ')} have changed since, so nothing was touched.`,
    { hint },
  );
}

async function finished(store: Store, id: string): Promise<Turn & { report: NonNullable<Turn['report']> }> {
  const { report, ...turn } = await turnOf(store, id);
  if (!report) throw new SurefootError('usage', `Run ${turn.run} has not finished.`, { hint: 'Resume it first.' });
  return { ...turn, report };
}

async function record(store: Store, run: string, type: 'change.undone' | 'change.applied'): Promise<void> {
  const journal = await store.journal(run);
  await journal.append({ type }).finally(() => journal.release());
}

/** Takes one turn's change back wherever it went, and keeps whatever has been done since. */
export async function undoTurn(store: Store, id: string): Promise<{ run: string; message: string }> {
  const turn = await finished(store, id);
  const { run, task, report } = turn;
  if (!task.repo)
    throw new SurefootError('usage', 'A build has no earlier state to go back to.', {
      hint: `To be rid of it, delete ${turn.out}.`,
    });
  if (!isKept(turn))
    throw new SurefootError('usage', `Run ${run} ${turn.undone ? 'is undone already' : 'changed nothing'}.`);

  const place = await placeOf(await turnsOf(store, run));
  const dir = place?.dir ?? task.repo.dir;
  const homes: Home[] = place?.deliver === 'commit' ? [await homeOf(dir, place.branch)] : [];
  const merged = place?.deliver === 'branch' && report.change?.patch && (report.change.branch || report.change.commit);
  if (!homes[0]?.inFolder && (turn.applied || report.change?.applied || merged)) homes.push({ dir, inFolder: true });

  const back = (await editsIn(store, turn)).map(({ path, before, after }) => ({ path, before: after, after: before }));
  const hint = 'Undo the later turns first, or ask for the change in words.';
  const plans: [Home, FileEdit[]][] = [];
  for (const home of homes) {
    const { edits, conflicts } = await mergedInto(
      await filesAt(
        home,
        back.map(({ path }) => path),
      ),
      back,
      mergeRecords,
    );
    refuseConflicts(conflicts, hint);
    if (edits.length > 0) plans.push([home, edits]);
  }
  const subject = subjectOf(turn.requirement);
  for (const [home, edits] of plans)
    refuseConflicts((await commitAt(home, edits, `Undo "${subject}"\n\nSurefoot-Undo: ${run}\n`)).conflicts, hint);
  await record(store, run, 'change.undone');
  const where = homes
    .map(({ dir, branch, inFolder }) => (inFolder ? ` in ${dir}` : ` on the branch ${branch}`))
    .join(' and');
  return { run, message: `Undid "${subject}"${where || '. Later requests leave its patch out'}.` };
}

/** Undoes a finished change, by its id or the start of its id. */
export function undo(id: string, options: StoreOptions = {}): Promise<{ run: string; message: string }> {
  return withStore(options, (store) => undoTurn(store, id));
}

/** Writes a change that is on a branch or in a patch into the project's folder, with the turns that it builds on. */
export async function applyTurn(store: Store, id: string): Promise<{ run: string; message: string }> {
  const { run, report, undone } = await finished(store, id);
  if (!report.change?.patch || undone) throw new SurefootError('usage', `Run ${run} has no change to apply.`);
  const turns = await turnsOf(store, run);
  const pending = turns
    .slice(0, turns.findIndex((turn) => turn.run === run) + 1)
    .filter(
      (turn) => turn.task.repo && (turn.run === run || isKept(turn)) && !turn.applied && !turn.report?.change?.applied,
    );
  const home = { dir: report.change.repo, inFolder: true };
  const edits = await withTurns(store, pending, (paths) => filesAt(home, paths));
  refuseConflicts((await commitAt(home, edits, '')).conflicts, 'Try again.');
  for (const turn of pending) await record(store, turn.run, 'change.applied');
  return { run, message: edits.length > 0 ? `Written into ${home.dir}.` : `${home.dir} has this change already.` };
}

/** The project as this run left it, without files for secrets and private ones. */
export async function wholeProject(store: Store, id: string): Promise<(BaseFile & { bytes: Buffer })[]> {
  const { task, report } = await finished(store, id);
  const base = await baseOf(store, task);
  const files = new Map(base.files);
  for (const { path, after } of await editsOf(store.blobs, base, report.snapshot))
    after ? files.set(path, after) : files.delete(path);
  return [...files.values()].flatMap(({ bytes, ...file }) => (bytes ? { ...file, bytes } : []));
}
