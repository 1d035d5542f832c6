import { join, resolve } from 'node:path';
import { SurefootError } from '../core/error.js';
import type { BaseFile, GitOrigin, PinnedBase } from './base.js';
import { applyEdits, type FileEdit, isSame } from './edits.js';
import {
  commitOf,
  filteredPaths,
  git,
  gitBytes,
  isBranchName,
  type TreeEntry,
  tracksModes,
  treeOf,
  workTreeOf,
} from './git.js';
import { readAll } from './pin.js';
import { readCommit } from './revisions.js';
import { inScratch } from './scratch.js';

interface Branching {
  dir: string;
  name: string;
  base: PinnedBase & { git: GitOrigin };
  edits: FileEdit[];
  message: string;
}

/** Refuses a name that a new branch cannot have. */
export async function checkBranchName(dir: string, name: string): Promise<void> {
  const hint = 'Give another name with --branch.';
  if (!(await isBranchName(dir, name)) || /^-|^HEAD$/.test(name))
    throw new SurefootError('usage', `"${name}" is not a valid branch name.`, { hint });
  const clash = await obstacleTo(dir, name);
  if (clash) throw new SurefootError('usage', `The branch ${clash} exists already.`, { hint });
}

/** The branch that has this name, or that makes it impossible, as `a` does `a/b`. The current one counts even if unborn. */
async function obstacleTo(dir: string, name: string): Promise<string | undefined> {
  const current = await git(dir, ['symbolic-ref', '--quiet', 'HEAD'], { tolerate: [1] });
  const refs = await git(dir, ['for-each-ref', '--format=%(refname)', 'refs/heads']);
  return [current, ...refs.split('\n')]
    .map((ref) => ref.slice('refs/heads/'.length))
    .find((other) => other === name || other.startsWith(`${name}/`) || name.startsWith(`${other}/`));
}

/** The user's work that a branch builds on. A file that the request only named is left out, unless the change alters it. */
export function committedFirst({ uncommitted, untracked }: GitOrigin, edits: FileEdit[]): string[] {
  return [...uncommitted, ...edits.flatMap(({ path }) => (untracked?.named.includes(path) ? path : []))];
}

/** Adds objects and one ref to the repository, and touches nothing else in it. Gives null if the name is taken by other work. */
export async function createBranch({ dir, name, base, edits, message }: Branching): Promise<string | null> {
  const own = committedFirst(base.git, edits).map((path): Entry => [path, base.files.get(path)]);
  const tip = await commitOver(dir, base.git, own, edits, message);
  const ref = `refs/heads/${name}`;
  // After an earlier delivery the user may have built on it.
  if (await commitOf(dir, ref)) return (await isAncestor(dir, tip, ref)) ? tip : null;
  if (await obstacleTo(dir, name)) return null;
  await git(dir, ['update-ref', ref, tip, ''], { env: authorship(base.git.pinnedAt) });
  return tip;
}

export async function isAncestor(dir: string, commit: string, of: string): Promise<boolean> {
  return (await git(dir, ['merge-base', commit, of], { tolerate: [1, 128] })) === commit;
}

/** Where a project's next commit goes: a branch, the folder in which that is checked out, or both. */
export interface Home {
  dir: string;
  branch?: string;
  inFolder: boolean;
}

/** Without a name, the branch is the one that a project with a repository of its own is on. */
export async function homeOf(dir: string, name?: string): Promise<Home> {
  const tree = await workTreeOf(dir);
  if (!tree || (!name && tree.prefix !== '')) return { dir, inFolder: true };
  const current = (await git(dir, ['symbolic-ref', '--quiet', 'HEAD'], { tolerate: [1] })).slice('refs/heads/'.length);
  if (!name || name === current) {
    // A commit in the middle of a merge would be taken for a part of it.
    const busy = (await commitOf(dir, 'MERGE_HEAD')) || !(await commitOf(dir, 'HEAD'));
    return { dir, branch: busy ? undefined : current || undefined, inFolder: true };
  }
  const other = await git(dir, ['for-each-ref', '--format=%(worktreepath)', `refs/heads/${name}`]);
  return other ? homeOf(resolve(other, tree.prefix), name) : { dir, branch: name, inFolder: false };
}

/**
 * Makes the edits at home, or none of them if a file is no longer what they start from: those are the conflicts.
 * The message's last line marks the commit, so that doing it twice changes nothing.
 */
export async function commitAt(
  home: Home,
  edits: FileEdit[],
  message: string,
): Promise<{ conflicts: string[]; id?: string }> {
  const { dir, branch, inFolder } = home;
  const ref = `refs/heads/${branch}`;
  const head = branch ? await commitOf(dir, ref) : null;
  if (!head) return { conflicts: inFolder ? await applyEdits(dir, edits) : edits.map(({ path }) => path) };

  const mark = message.trim().split('\n').at(-1);
  const earlier = await git(dir, ['rev-list', '-1', '--fixed-strings', `--grep=${mark}`, head]);
  if (earlier && earlier !== head) return { conflicts: [], id: earlier };
  const prefix = (await workTreeOf(dir))?.prefix ?? '';
  const paths = edits.map(({ path }) => path);
  let id = earlier;
  if (!id) {
    const conflicts = inFolder ? await applyEdits(dir, edits) : movedOn(await filesAt(home, paths), edits);
    if (conflicts.length > 0) return { conflicts };
    const pinnedAt = new Date().toISOString();
    const own = edits.map(({ path, before }): Entry => [path, before]);
    id = await commitOver(dir, { head, prefix, pinnedAt }, own, edits, message);
    await git(dir, ['update-ref', '-m', 'surefoot', ref, id, head], { env: authorship(pinnedAt) });
  }
  if (inFolder) {
    // Only these paths of the index follow, so whatever else is staged stays staged.
    const tree = await treeOf(dir, id);
    const line = (path: string): string =>
      `${tree.get(path)?.mode ?? 0} ${tree.get(path)?.oid ?? '0'.repeat(id.length)}\t${prefix}${path}\0`;
    await git(dir, ['update-index', '-z', '--index-info'], { input: paths.map(line).join('') });
  }
  return { conflicts: [], id };
}

/** A file that the branch lacks was untracked, and joins it now. */
function movedOn(files: Map<string, BaseFile>, edits: FileEdit[]): string[] {
  return edits.flatMap(({ path, before }) => (files.has(path) && !isSame(files.get(path), before) ? path : []));
}

/** These files as they are at home now. */
export async function filesAt({ dir, branch, inFolder }: Home, paths: string[]): Promise<Map<string, BaseFile>> {
  const files = inFolder ? await readAll(dir, paths, () => {}) : await readCommit(dir, `refs/heads/${branch}`, paths);
  return new Map(files.map((file) => [file.path, file]));
}

type Entry = [path: string, file: BaseFile | undefined];

function authorship(date: string): Record<string, string> {
  const identity = Object.entries({ NAME: 'Surefoot', EMAIL: 'surefoot@localhost', DATE: date });
  return Object.fromEntries(
    identity.flatMap(([key, value]) => ['AUTHOR', 'COMMITTER'].map((role) => [`GIT_${role}_${key}`, value])),
  );
}

/** Commits the edits and moves no ref. The user's `own` work goes into a commit below, so that theirs is told from ours. */
function commitOver(
  dir: string,
  { head, prefix, pinnedAt }: Pick<GitOrigin, 'head' | 'prefix' | 'pinnedAt'>,
  own: Entry[],
  edits: FileEdit[],
  message: string,
): Promise<string> {
  return inScratch(async (scratch) => {
    const env = { GIT_INDEX_FILE: join(scratch, 'index'), ...authorship(pinnedAt) };
    const committed = await treeOf(dir, head);
    const modesCount = await tracksModes(dir);
    if (head) await git(dir, ['read-tree', head], { env });

    async function treeWith(files: Entry[]): Promise<string> {
      const filtered = await filteredPaths(
        dir,
        files.map(([path]) => path),
      );
      let input = '';
      for (const [path, file] of files.toSorted(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)))) {
        const old = committed.get(path);
        const mode = modesCount || !old ? file?.mode : old.mode;
        if (file) input += `${mode} ${await store(dir, file, old, filtered.has(path))}\t${prefix}${path}\0`;
        else input += `0 ${'0'.repeat(head?.length ?? 40)}\t${prefix}${path}\0`;
      }
      await git(dir, ['update-index', '-z', '--index-info'], { env, input });
      return git(dir, ['write-tree', '--missing-ok'], { env });
    }
    const commit = (parent: string | null, tree: string, input: string): Promise<string> =>
      git(dir, ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree], { env, input });

    const [bare, theirs] = [await treeWith([]), await treeWith(own)];
    const parent = theirs === bare ? head : await commit(head, theirs, 'Record the work that was not yet committed\n');
    const tree = await treeWith(edits.map(({ path, after }): Entry => [path, after]));
    return commit(parent, tree, message.replace(/[^\P{Cc}\n\t]/gu, ''));
  });
}

/** Git converts line ends as it would on `git add`, but runs no filter and leaves a file that was committed with CRLF alone. */
async function store(dir: string, file: BaseFile, old: TreeEntry | undefined, filtered: boolean): Promise<string> {
  const input = file.bytes ?? Buffer.alloc(0);
  const hadCrlf =
    old && input.includes('\r\n') && (await gitBytes(dir, ['cat-file', 'blob', old.oid])).includes('\r\n');
  const how = filtered || hadCrlf || file.mode === '120000' ? '--no-filters' : `--path=${file.path}`;
  return git(dir, ['hash-object', '-w', '--stdin', how], { input });
}
