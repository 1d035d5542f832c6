import { SurefootError } from '../core/error.js';
import { type BaseFile, type Mode, maxFileBytes, sizeGuard } from './base.js';
import { commitOf, filteredPaths, git, gitBytes, gitList, type TreeEntry, treeOf } from './git.js';
import { isSecretFile } from './secret-files.js';

/** Two versions of a project as git holds them. */
export interface Comparison {
  before: BaseFile[];
  /** The paths that differ; null for a deletion. */
  changed: Map<string, BaseFile | null>;
}

/** `indexFile` is the index that git names to a pre-commit hook, which during `git commit -a` is not the usual one. */
export async function readStaged(dir: string, indexFile?: string): Promise<Comparison> {
  const env = indexFile ? { GIT_INDEX_FILE: indexFile } : undefined;
  const staged = new Map<string, TreeEntry>();
  for (const line of await gitList(dir, ['ls-files', '-z', '--stage'], { env })) {
    const [mode = '', oid = '', stage] = line.slice(0, line.indexOf('\t')).split(' ');
    const path = line.slice(line.indexOf('\t') + 1);
    if (stage !== '0')
      throw new SurefootError('usage', `${path} has a merge conflict.`, { hint: 'Resolve it and stage the result.' });
    staged.set(path, { mode, oid });
  }
  return compare(dir, await treeOf(dir, await commitOf(dir, 'HEAD')), staged);
}

/** `A..B` and `A...B` are what B adds since it left A. One name alone is that commit. */
export async function readRange(dir: string, range: string): Promise<Comparison & { messages: string }> {
  const hint = 'Give a commit, or a range such as main..HEAD. In a shallow clone, fetch more history first.';
  const resolve = async (name: string): Promise<string> => {
    const commit = await commitOf(dir, name || 'HEAD');
    if (!commit) throw new SurefootError('usage', `There is no commit "${name || 'HEAD'}" in ${dir}.`, { hint });
    return commit;
  };
  const [first = '', second, ...more] = range.split(/\.{2,3}/);
  if (more.length > 0) throw new SurefootError('usage', `"${range}" is not a range.`, { hint });
  const tip = await resolve(second ?? first);
  const from =
    second === undefined
      ? /^parent (\w+)/m.exec((await git(dir, ['cat-file', 'commit', tip])).split('\n\n')[0] ?? '')?.[1]
      : await git(dir, ['merge-base', await resolve(first), tip], { tolerate: [1] });
  if (from === '') throw new SurefootError('usage', `The two sides of ${range} share no history.`, { hint });
  const span = from ? `${await resolve(from)}..${tip}` : tip;
  const log = await git(dir, ['rev-list', '--max-count=20', '--reverse', '--format=%B', span, '--']);
  const messages = log.replace(/^commit [0-9a-f]{40,}\n/gm, '').trim();
  return { ...(await compare(dir, await treeOf(dir, from ?? null), await treeOf(dir, tip))), messages };
}

/** The files of a commit, or those of them that are named. */
export async function readCommit(dir: string, commit: string, only?: string[]): Promise<BaseFile[]> {
  return load(
    dir,
    [...(await treeOf(dir, commit))].filter(([path]) => only?.includes(path) ?? true),
  );
}

async function compare(dir: string, old: Map<string, TreeEntry>, next: Map<string, TreeEntry>): Promise<Comparison> {
  const differs = ([path, { mode, oid }]: [string, TreeEntry]): boolean =>
    old.get(path)?.oid !== oid || old.get(path)?.mode !== mode;
  const [before, after] = [await load(dir, [...old]), await load(dir, [...next].filter(differs))];
  const deleted = before.filter(({ path }) => !next.has(path));
  const changed = new Map<string, BaseFile | null>(deleted.map(({ path }) => [path, null]));
  for (const file of after) changed.set(file.path, file);
  return { before, changed };
}

async function load(dir: string, all: [string, TreeEntry][]): Promise<BaseFile[]> {
  const entries = all.filter(([, { mode }]) => mode !== '160000');
  const paths = entries.map(([path]) => path);
  const idsOf = (some: typeof entries): string => some.map(([, { oid }]) => `${oid}\n`).join('');
  const [sizes, filtered, ignored] = await Promise.all([
    git(dir, ['cat-file', '--batch-check=%(objectsize)'], { input: idsOf(entries) }),
    filteredPaths(dir, paths),
    gitList(dir, ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']),
  ]);
  const sizeOf = new Map(sizes.split('\n').map((size, index) => [paths[index], Number(size)]));
  const kept = entries.filter(([path]) => !isSecretFile(path) && Number(sizeOf.get(path)) <= maxFileBytes);
  const count = sizeGuard(dir);
  for (const [path] of kept) count(Number(sizeOf.get(path)));

  const output = await gitBytes(dir, ['cat-file', '--batch'], { input: idsOf(kept) });
  const contents = new Map<string, Buffer>();
  let at = 0;
  for (const [path] of kept) {
    const start = output.indexOf('\n', at) + 1;
    at = start + Number(sizeOf.get(path)) + 1;
    contents.set(path, output.subarray(start, at - 1));
  }
  const hidden = new Set([...filtered, ...ignored]);
  return entries.map(([path, { mode }]) => ({
    path,
    mode: mode as Mode,
    bytes: contents.get(path) ?? null,
    hidden: hidden.has(path),
  }));
}
