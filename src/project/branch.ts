import { join } from 'node:path';
import { SurefootError } from '../core/error.js';
import type { BaseFile, GitOrigin, PinnedBase } from './base.js';
import type { FileEdit } from './edits.js';
import { commitOf, filteredPaths, git, gitBytes, isBranchName, type TreeEntry, tracksModes, treeOf } from './git.js';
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

/**
 * Adds objects and one ref to the repository, and touches nothing else in it. Work that was uncommitted goes into a
 * commit of its own below the change, so that the branch is what was checked. Gives null if the name is taken by other work.
 */
export function createBranch({ dir, name, base, edits, message }: Branching): Promise<string | null> {
  return inScratch(async (scratch) => {
    const { head, prefix, pinnedAt } = base.git;
    const identity = { NAME: 'Surefoot', EMAIL: 'surefoot@localhost', DATE: pinnedAt };
    const people = Object.entries(identity).flatMap(([key, value]) =>
      ['AUTHOR', 'COMMITTER'].map((role) => [`GIT_${role}_${key}`, value]),
    );
    const env = { GIT_INDEX_FILE: join(scratch, 'index'), ...Object.fromEntries(people) };
    const committed = await treeOf(dir, head);
    const modesCount = await tracksModes(dir);
    if (head) await git(dir, ['read-tree', head], { env });

    async function commit(
      parent: string | null,
      files: [string, BaseFile | undefined][],
      text: string,
    ): Promise<string> {
      const filtered = await filteredPaths(
        dir,
        files.map(([path]) => path),
      );
      let input = '';
      for (const [path, file] of files.toSorted(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)))) {
        const old = committed.get(path);
        const mode = modesCount || !old ? file?.mode : old.mode;
        if (file) input += `${mode} ${await store(dir, file, old, filtered.has(path))}\t${prefix}${path}\0`;
        else input += `0 ${'0'.repeat(parent?.length ?? 40)}\t${prefix}${path}\0`;
      }
      await git(dir, ['update-index', '-z', '--index-info'], { env, input });
      const tree = await git(dir, ['write-tree', '--missing-ok'], { env });
      return git(dir, ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree], { env, input: text });
    }

    const own = committedFirst(base.git, edits).map((path): [string, BaseFile | undefined] => [
      path,
      base.files.get(path),
    ]);
    const parent = own.length > 0 ? await commit(head, own, 'Record the work that was not yet committed\n') : head;
    const changed = edits.map(({ path, after }): [string, BaseFile | undefined] => [path, after]);
    const tip = await commit(parent, changed, message.replace(/[^\P{Cc}\n\t]/gu, ''));
    const ref = `refs/heads/${name}`;
    // After an earlier delivery the user may have built on it.
    if (await commitOf(dir, ref))
      return (await git(dir, ['merge-base', tip, ref], { tolerate: [1] })) === tip ? tip : null;
    if (await obstacleTo(dir, name)) return null;
    await git(dir, ['update-ref', ref, tip, ''], { env });
    return tip;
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
