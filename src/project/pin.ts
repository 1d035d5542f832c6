import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type BaseFile, type GitOrigin, maxFileBytes, sizeGuard } from './base.js';
import { commitOf, filteredPaths, git, gitList, tracksModes, treeOf, workTreeOf } from './git.js';
import { installed } from './ignore.js';
import { clausesOf, mentions, nameOf, namesFile } from './request.js';
import { inScratch } from './scratch.js';
import { isSecretFile } from './secret-files.js';

const untracked = ['--others', '--exclude-standard', ...installed.map((name) => `--exclude=${name}`)];

/** Ignored folders that hold what a tool made of the source, or fetched. */
const output =
  /(?:^|\/)(?:\.[^/]+|_?build|dist|out|target|bin|obj|vendor|\w*cov\w*|\w*env|node_modules|__pycache__|te?mp)\/$/;
const mostIgnoredSources = 500;

interface Wanted {
  isSource(path: string): boolean;
  /** The user's own words. */
  request?: string;
  /** The user's test command. */
  command?: string;
}

/**
 * The folder as it is now. Of the files that git does not track it reads source and what the request names, and lists
 * the rest without content, so that nothing is written over them. It only reads. `dir` is a real path.
 */
export async function readFolder(
  dir: string,
  { isSource, request = '', command = '' }: Wanted,
): Promise<{ git: GitOrigin | null; files: BaseFile[] }> {
  const count = sizeGuard(dir);
  const asked = clausesOf(request).join('\n');
  // A file called "notes" is not named by a request that speaks of notes.
  const isNamed = (path: string): boolean =>
    nameOf(path).includes('.') ? namesFile(asked, path) : mentions(asked, path.includes('/') ? path : `\`${path}\``);
  const wanted = (path: string): boolean => isSource(path) || isNamed(path);
  const tree = await workTreeOf(dir);
  if (!tree) {
    const ignored = await asRepository(dir, (env) => readIgnored(dir, wanted, count, env));
    return { git: null, files: [...ignored, ...(await readPlain(dir, wanted, command, count))] };
  }

  const [tagged, ignored, head] = await Promise.all([
    gitList(dir, ['ls-files', '-z', '-v', '--cached', ...untracked]),
    gitList(dir, ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']),
    commitOf(dir, 'HEAD'),
  ]);
  const loose = tagged.flatMap((line) => (/^\? .*[^/]$/s.test(line) && !isSource(line.slice(2)) ? line.slice(2) : []));
  const withheld = new Set(loose.filter((path) => !wanted(path)));
  const named = loose.filter((path) => !withheld.has(path) && !isSecretFile(path));
  const paths = [...new Set(tagged.map((line) => line.slice(2)))].filter((path) => !withheld.has(path));
  const filtered = await filteredPaths(dir, paths);
  const found = await readAll(dir, paths, count);
  // Git does not look at a file that is outside a sparse checkout or assumed unchanged.
  const overlooked = tagged.filter((line) => /^[Sa-z]/.test(line)).map((line) => line.slice(2));
  const foreign = found.filter((file) => file.hidden || !file.bytes).map(({ path }) => path);
  const uncommitted = await differing(dir, head, found, new Set([...filtered, ...overlooked, ...foreign, ...loose]));
  const hidden = new Set([...ignored, ...filtered]);
  const files = [
    ...found.map((file) => (hidden.has(file.path) ? { ...file, hidden: true } : file)),
    ...Array.from(withheld, placeholder),
    ...(await readIgnored(dir, wanted, count)),
  ];
  const origin = { head, prefix: tree.prefix, uncommitted, pinnedAt: new Date().toISOString() };
  return { git: { ...origin, untracked: { named, others: withheld.size } }, files };
}

/** Tables, logs and documents. */
const records = /\.(?:[ct]sv|jsonl|xlsx?|ods|log|sqlite3?|db|pdf|docx?|eml|mbox|vcf)$/i;
const assets = /\.(?:json|ya?ml|po|j2|jinja2?|png|svg|gif|jpe?g|wav|ogg|mp3|ttf|woff2?)$/i;
/** The tests' own files, and the settings of tools. */
const belongs =
  /(?:^|\/)(?:\w*tests?\w*|fixtures|\.github)\/|(?:^|\/)(?:\.\w+(?:rc|ignore|config|-version)(?:\.\w+)?|(?:biome|deno)\.jsonc?)$|[.-]lock(?:\.yaml)?$|\.(?:toml|ini|cfg|typed)$|(?:^|\/)src\/main\/resources\//;

/**
 * With no git to say what belongs, the code says it. A file that it names is read, though records are for the checks
 * alone, as are the assets in a folder that it names, and a file that the test command names.
 */
async function readPlain(
  dir: string,
  wanted: (path: string) => boolean,
  command: string,
  count: (bytes: number) => void,
): Promise<BaseFile[]> {
  const listed = await plainListing(dir);
  const isOwn = (path: string): boolean => wanted(path) || belongs.test(path);
  const own = await readAll(dir, listed.filter(isOwn), count);
  const code = own
    .flatMap(({ path, bytes }) => (bytes && !/\.md$|(?:^|\/)\.\w*ignore$/.test(path) ? bytes : []))
    .join('\n');
  const names = new Set(code.match(/[\p{L}\d_-]+(?:\.[\p{L}\d_-]+)+/gu));
  const folders = new Set(code.match(/(?<=["'`/])[\p{L}\d_-]+(?=["'`/])/gu));
  const isNamed = (path: string): boolean => names.has(nameOf(path).replace(/^.* |^\./, ''));
  const others = listed.filter((path) => !isOwn(path));
  const used = new Set(
    others.filter(
      (path) => isNamed(path) || mentions(command, path) || (assets.test(path) && folders.has(nameOf(dirname(path)))),
    ),
  );
  const read = await readAll(dir, [...used].slice(0, mostIgnoredSources), count);
  const taken = new Set(read.map(({ path }) => path));
  return [
    ...own,
    ...read.map((file) => (isNamed(file.path) && !records.test(file.path) ? file : { ...file, hidden: true })),
    ...others.filter((path) => !taken.has(path)).map(placeholder),
  ];
}

const placeholder = (path: string): BaseFile => ({ path, mode: '100644', bytes: null, hidden: true });

/** Generated source, such as a _version.py, is there for the checks. A folder's name ends with a slash. */
async function readIgnored(
  dir: string,
  wanted: (path: string) => boolean,
  count: (bytes: number) => void,
  env?: Record<string, string>,
): Promise<BaseFile[]> {
  const listing = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--ignored', '--exclude-standard'];
  // Git also lists a folder that merely holds nothing else.
  const input = (await gitList(dir, [...listing, '--directory'], { env })).map((path) => `./${path}\0`).join('');
  const entries = (await gitList(dir, ['check-ignore', '-z', '--stdin'], { env, input, tolerate: [1] })).map((path) =>
    path.slice(2),
  );
  const sources = new Set(entries.filter((path) => !path.endsWith('/') && wanted(path)));
  for (const folder of entries.filter((path) => path.endsWith('/') && !output.test(path))) {
    const inner = (await gitList(dir, [...listing, '--', folder], { env })).filter(wanted);
    if (inner.length <= mostIgnoredSources) for (const path of inner) sources.add(path);
  }
  const read = await readAll(dir, [...sources], count);
  return [
    ...entries.filter((path) => !sources.has(path)).map(placeholder),
    ...read.map((file) => ({ ...file, hidden: true })),
  ];
}

export function plainListing(dir: string): Promise<string[]> {
  return asRepository(dir, (env) => gitList(dir, ['ls-files', '-z', ...untracked], { env }));
}

/** An empty repository elsewhere lets git apply the folder's ignore rules without writing to it. */
function asRepository<T>(dir: string, work: (env: Record<string, string>) => Promise<T>): Promise<T> {
  return inScratch(async (scratch) => {
    await git(scratch, ['init', '--quiet', '--template=']);
    return work({ GIT_DIR: join(scratch, '.git'), GIT_WORK_TREE: dir });
  });
}

/** Synchronous reads: for thousands of small files they take a fraction of the time. */
export async function readAll(dir: string, paths: string[], count: (bytes: number) => void): Promise<BaseFile[]> {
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
