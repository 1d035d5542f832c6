import { SurefootError } from '../../core/error.js';
import { git, workTreeOf } from '../../project/git.js';
import { projectFolder } from '../../run/start/change.js';
import { type Caller, connect, type GitHub } from './client.js';

export interface Remote {
  name: string;
  owner: string;
  repo: string;
}

/** An issue or a pull request, and the clone of its repository. */
export interface Place {
  github: GitHub;
  dir: string;
  number: number;
  /** The remote that it belongs to. */
  home: Remote;
  /** Where branches are pushed: `origin`, which may be a fork. */
  fork: Remote;
}

const forms = 'Give its number, OWNER/REPO#NUMBER or its address.';

export async function locate(reference: string, repo: string | undefined, caller: Caller): Promise<Place> {
  const github = connect(caller);
  const { slug, number } = parseReference(reference, github.server);
  const dir = await projectFolder(repo, caller.cwd);
  if (!(await workTreeOf(dir)))
    throw new SurefootError('usage', `${dir} is not in a git repository.`, { hint: 'Name a clone with --repo.' });
  const remotes = await remotesOn(github.server, dir);
  const named = (name: string): Remote | undefined => remotes.find((remote) => remote.name === name);
  const home = slug
    ? remotes.find(({ owner, repo }) => `${owner}/${repo}`.toLowerCase() === slug.toLowerCase())
    : (named('upstream') ?? named('origin') ?? remotes[0]);
  if (!home) {
    throw new SurefootError('usage', `${dir} has no remote for ${slug ?? 'a repository'} on ${github.server}.`, {
      hint: 'Name its clone with --repo. For GitHub Enterprise, set GITHUB_SERVER_URL.',
    });
  }
  return { github, dir, number, home, fork: named('origin') ?? home };
}

function parseReference(reference: string, server: string): { slug?: string; number: number } {
  const url = /^https?:/.test(reference) ? URL.parse(reference) : null;
  if (url && url.origin !== server) {
    throw new SurefootError('usage', `${url.origin} is not ${server}.`, {
      hint: 'For GitHub Enterprise, set GITHUB_SERVER_URL.',
    });
  }
  const found = url
    ? /^\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/([1-9]\d{0,9})(?:\/|$)/.exec(url.pathname)
    : /^(?:([\w.-]+\/[\w.-]+)?#)?([1-9]\d{0,9})$/.exec(reference.trim());
  if (!found) throw new SurefootError('usage', 'That names no issue or pull request.', { hint: forms });
  return { slug: found[1], number: Number(found[2]) };
}

async function remotesOn(server: string, dir: string): Promise<Remote[]> {
  const lines = await git(dir, ['config', '--get-regexp', '^remote\\..*\\.url$'], { tolerate: [1] });
  return [...lines.matchAll(/^remote\.(\S+)\.url (.+)$/gm)].flatMap(([, name = '', address = '']) => {
    const full = address.includes('://') ? address : `ssh://${address.replace(':', '/')}`;
    const url = URL.parse(full);
    const [, owner, repo] = /^\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(url?.pathname ?? '') ?? [];
    return owner && repo && url?.hostname === new URL(server).hostname ? [{ name, owner, repo }] : [];
  });
}
