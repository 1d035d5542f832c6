import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type BaseFile, type GitOrigin, maxFileBytes, sizeGuard } from './base.js';
import { commitOf, filteredPaths, git, gitList, tracksModes, treeOf, workTreeOf } from './git.js';
import { inScratch } from './scratch.js';
import { isSecretFile } from './secrets.js';

/** Installed packages and caches are no part of a project, even where nobody wrote a .gitignore. */
const installed = ['node_modules', '.venv', 'venv', '__pycache__', '.tox', '.*_cache', '.DS_Store', '.hg', '.svn'];
const untracked = ['--others', '--exclude-standard', ...installed.map((name) => `--exclude=${name}`)];

/** The folder as it is now, uncommitted work included. It only reads. `dir` is a real path. */
export async function readFolder(dir: string): Promise<{ git: GitOrigin | null; files: BaseFile[] }> {
  const count = sizeGuard(dir);
  const tree = await workTreeOf(dir);
  if (!tree) return { git: null, files: await readAll(dir, await plainListing(dir), count) };

  const [tagged, ignored, head] = await Promise.all([
    gitList(dir, ['ls-files', '-z', '-v', '--cached', ...untracked]),
    gitList(dir, ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']),
    commitOf(dir, 'HEAD'),
  ]);
  const paths = [...new Set(tagged.map((line) => line.slice(2)))];
  const filtered = await filteredPaths(dir, paths);
  const found = await readAll(dir, paths, count);
  // Git does not look at a file that is outside a sparse checkout or assumed unchanged.
  const overlooked = tagged.filter((line) => /^[Sa-z]/.test(line)).map((line) => line.slice(2));
  const foreign = found.filter((file) => file.hidden || !file.bytes).map(({ path }) => path);
  const uncommitted = await differing(dir, head, found, new Set([...filtered, ...overlooked, ...foreign]));
  const hidden = new Set([...ignored, ...filtered]);
  const files = found.map((file) => (hidden.has(file.path) ? { ...file, hidden: true } : file));
  return { git: { head, prefix: tree.prefix, uncommitted, pinnedAt: new Date().toISOString() }, files };
}

/** An empty repository elsewhere lets git apply the folder's ignore rules without writing to it. */
export function plainListing(dir: string): Promise<string[]> {
  return inScratch(async (scratch) => {
    await git(scratch, ['init', '--quiet', '--template=']);
    const env = { GIT_DIR: join(scratch, '.git'), GIT_WORK_TREE: dir };
    return gitList(dir, ['ls-files', '-z', ...untracked], { env });
  });
}

/** Synchronous reads: for thousands of small files they take a fraction of the time. */
async function readAll(dir: string, paths: string[], count: (bytes: number) => void): Promise<BaseFile[]> {
  const files: BaseFile[] = [];
  const direct = new Map<string, boolean>();
  for (const path of paths) {
    const full = join(dir, path);
    const folder = dirname(full);
    // A tracked folder may since have been replaced by a link to somewhere else.
    if (!direct.has(folder)) direct.set(folder, existsSync(join(folder, '/.')) && realpathSync(folder) === folder);
    const entry = direct.get(folder) ? lstatSync(full, { throwIfNoEntry: false }) : undefined;
    if (entry?.isSymbolicLink()) files.push({ path, mode: '120000', bytes: readlinkSync(full, 'buffer') });
    else if (entry?.isFile()) {
      const kept = entry.size <= maxFileBytes && !isSecretFile(path);
      if (kept) count(entry.size);
      files.push({ path, mode: entry.mode & 0o100 ? '100755' : '100644', bytes: kept ? readFileSync(full) : null });
    } else if (entry?.isDirectory() && existsSync(join(full, '.git'))) {
      for (const inner of await readAll(realpathSync(full), await plainListing(full), count))
        files.push({ ...inner, path: `${path.replace(/\/$/, '')}/${inner.path}`, hidden: true });
    }
  }
  return files;
}

/** What `git status` would list, worked out without it. */
async function differing(dir: string, head: string | null, files: BaseFile[], skip: Set<string>): Promise<string[]> {
  const committed = await treeOf(dir, head);
  const modesCount = await tracksModes(dir);
  const changed: string[] = [];
  const suspects: string[] = [];
  for (const { path, mode, bytes } of files) {
    if (skip.has(path) || !bytes) continue;
    const old = committed.get(path);
    if (!old || (modesCount && old.mode !== mode)) changed.push(path);
    else if (objectId(bytes, old.oid) !== old.oid) (mode === '120000' ? changed : suspects).push(path);
  }
  // A suspect may differ only by the line ends that git gave it on checkout.
  const input = suspects.map((path) => `${JSON.stringify(join(dir, path))}\n`).join('');
  const oids = (await git(dir, ['hash-object', '--stdin-paths'], { input })).split('\n');
  const edited = suspects.filter((path, index) => oids[index] !== committed.get(path)?.oid);
  const present = new Set(files.map(({ path }) => path));
  const deleted = [...committed].filter(
    ([path, { mode }]) => !present.has(path) && !skip.has(path) && mode !== '160000',
  );
  return [...changed, ...edited, ...deleted.map(([path]) => path)].sort();
}

function objectId(bytes: Buffer, like: string): string {
  const hash = createHash(like.length === 64 ? 'sha256' : 'sha1');
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}
