import { messageOf, SurefootError } from '../../core/error.js';
import { commitOf, git } from '../../project/git.js';
import type { Place, Remote } from './place.js';

/** The token is only ever in the environment of this one git process, which offers it to one server. */
const helper = '!f() { echo username=x-access-token; echo "password=$GITHUB_TOKEN"; }; f';

async function transfer({ github, dir }: Place, args: string[]): Promise<string> {
  const { server, token } = github;
  // The empty helper switches off the user's own, which would store the token.
  const settings = token
    ? ['credential.helper=', `credential.${server}.helper=${helper}`, `http.${server}/.extraHeader=`]
    : [];
  const ssh = Object.entries(process.env).filter(([name]) => /^GIT_SS[HL]/.test(name));
  const env = { GIT_ALLOW_PROTOCOL: 'https:http:ssh:file', GIT_TERMINAL_PROMPT: '0', GITHUB_TOKEN: token ?? '' };
  try {
    const line = [...settings.flatMap((setting) => ['-c', setting]), ...args];
    return await git(dir, line, { env: { ...(Object.fromEntries(ssh) as Record<string, string>), ...env } });
  } catch (error) {
    throw new SurefootError('provider', github.redact(messageOf(error).replace(/^git -c/, `git ${args[0]}`)), {
      hint: 'Check that GITHUB_TOKEN, or your SSH key, has access to the contents of the repository.',
    });
  }
}

/** Brings these commits into the clone, without moving any of its branches. `whole` also ends a shallow history. */
export async function fetchCommits(place: Place, remote: Remote, commits: string[], whole = false): Promise<void> {
  const deepen = whole && (await git(place.dir, ['rev-parse', '--is-shallow-repository'])) === 'true';
  const present = await Promise.all(commits.map((commit) => commitOf(place.dir, commit)));
  if (!deepen && present.every(Boolean)) return;
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
  await transfer(place, ['fetch', ...flags, ...(deepen ? ['--unshallow'] : []), '--', remote.name, ...commits]);
}

export async function remoteTip(place: Place, remote: Remote, branch: string): Promise<string | null> {
  const ref = `refs/heads/${branch}`;
  const lines = (await transfer(place, ['ls-remote', '--', remote.name, ref])).split('\n');
  return lines.map((line) => line.split('\t')).find(([, name]) => name === ref)?.[0] ?? null;
}

/** It fails unless the remote branch is still at `expected`, or absent for null. */
export async function pushCommit(place: Place, commit: string, branch: string, expected: string | null): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const flags = [
    '--quiet',
    '--no-follow-tags',
    '--recurse-submodules=no',
    `--force-with-lease=${ref}:${expected ?? ''}`,
  ];
  await transfer(place, ['push', ...flags, '--', place.fork.name, `${commit}:${ref}`]);
}
