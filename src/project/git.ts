import { execa } from 'execa';
import { SurefootError } from '../core/error.js';
import { maskSecrets } from './secrets.js';

interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  /** Exit codes that mean "no" and give empty output. */
  tolerate?: number[];
}

/** Settings through which a repository could make even plumbing commands run a program or write to its index. */
const disarmed = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.safecrlf=false',
].flatMap((setting) => ['-c', setting]);

/**
 * Runs git in somebody's repository. Callers keep to plumbing: `status`, `add`, `diff` and `checkout` would run
 * the repository's filters.
 */
export async function gitBytes(dir: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  // Inside a hook, GIT_DIR and its like would point git at another repository.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG|CEILING)/.test(name));
  const result = await execa('git', [...disarmed, ...args], {
    cwd: dir,
    input: options.input ?? '',
    extendEnv: false,
    // With no protocol allowed, a partial clone cannot fetch through a command of its choosing.
    env: { ...Object.fromEntries(inherited), LC_ALL: 'C', GIT_ALLOW_PROTOCOL: 'none', ...options.env },
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 2 ** 30,
    reject: false,
  });
  if (!result.failed || options.tolerate?.includes(result.exitCode ?? -1)) return Buffer.from(result.stdout);
  if (result.code === 'ENOENT') {
    throw new SurefootError('setup', 'Work on existing code needs git, which was not found.', { hint: 'Install git.' });
  }
  const said = Buffer.from(result.stderr).toString().trim() || result.shortMessage;
  throw new SurefootError('setup', `git ${args[0]} failed in ${dir}: ${said}`);
}

export async function git(dir: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(dir, args, options)).toString().replace(/\n$/, '');
}

/** For commands that were given `-z`. */
export async function gitList(dir: string, args: string[], options?: GitOptions): Promise<string[]> {
  return (await gitBytes(dir, args, options)).toString().split('\0').slice(0, -1);
}

export async function commitOf(dir: string, name: string): Promise<string | null> {
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`];
  return (await git(dir, args, { tolerate: [1] })) || null;
}

/** The work tree that `dir` belongs to, and its own place in it. Null outside git, or in a folder that git ignores. */
export async function workTreeOf(dir: string): Promise<{ top: string; prefix: string } | null> {
  const answer = await git(dir, ['rev-parse', '--show-toplevel', '--show-prefix']).catch((error: Error) =>
    /not a git repository/.test(error.message) ? null : Promise.reject(error),
  );
  if (answer === null) return null;
  const [top = '', prefix = ''] = answer.split('\n');
  const ignored = prefix !== '' && (await git(dir, ['check-ignore', '.'], { tolerate: [1] })) !== '';
  return ignored ? null : { top, prefix };
}

/** The paths that a filter such as git-lfs or git-crypt stands between git and the disk for. */
export async function filteredPaths(dir: string, paths: string[]): Promise<Set<string>> {
  const input = paths.map((path) => `${path}\0`).join('');
  const fields = await gitList(dir, ['check-attr', '-z', '--stdin', 'filter'], { input });
  return new Set(paths.filter((_, index) => !/^(?:unspecified|unset)$/.test(fields[index * 3 + 2] ?? '')));
}

export interface TreeEntry {
  mode: string;
  oid: string;
}

/** The files of a commit below `dir`, by their paths from there. */
export async function treeOf(dir: string, commit: string | null): Promise<Map<string, TreeEntry>> {
  const lines = commit ? await gitList(dir, ['ls-tree', '-r', '-z', commit]) : [];
  return new Map(
    lines.map((line) => {
      const [mode = '', , oid = ''] = line.slice(0, line.indexOf('\t')).split(' ');
      return [line.slice(line.indexOf('\t') + 1), { mode, oid }];
    }),
  );
}

export async function tracksModes(dir: string): Promise<boolean> {
  return (await git(dir, ['config', '--bool', 'core.fileMode'], { tolerate: [1] })) !== 'false';
}

export async function isBranchName(dir: string, name: string): Promise<boolean> {
  const ref = `refs/heads/${name}`;
  return (await git(dir, ['check-ref-format', '--normalize', ref], { tolerate: [1] })) === ref;
}

export async function latestSubjects(dir: string): Promise<string[]> {
  const log = await git(dir, ['rev-list', '--max-count=6', '--no-merges', '--format=%s', 'HEAD', '--']);
  return log
    .split('\n')
    .flatMap((line) => (/^commit [0-9a-f]{40,}$/.test(line) ? [] : maskSecrets(line).slice(0, 100)));
}
