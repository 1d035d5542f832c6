import { SurefootError } from '../../core/error.js';
import type { RunResult } from '../../core/result.js';
import { commitOf, git, isBranchName } from '../../project/git.js';
import { readFolder } from '../../project/pin.js';
import { isSource } from '../../run/start/change.js';
import { refusedWith } from './client.js';
import { evidenceText } from './evidence.js';
import type { Issue } from './issue.js';
import { unlinked } from './markdown.js';
import type { Place } from './place.js';
import { fetchCommits, pushCommit, remoteTip } from './transfer.js';

export interface PullRequest {
  number: number;
  url: string;
  state: string;
  /** False if it was there already. */
  created: boolean;
}

export interface Plan {
  base: string;
  branch: string;
  /** What an earlier try pushed without getting as far as the pull request. */
  leftover: string | null;
}

/** The branch's name is what ties a pull request to its issue. A closed one counts too: somebody has decided on it. */
export async function findPull({ github, home, fork }: Place, branch: string): Promise<PullRequest | null> {
  const head = `${fork.owner}:${branch}`;
  const { data } = await github.api.pulls.list({ owner: home.owner, repo: home.repo, head, state: 'all' });
  const found = data.find(({ state }) => state === 'open') ?? data[0];
  return found ? { number: found.number, url: found.html_url, state: found.state, created: false } : null;
}

/** Makes sure, before any model is paid, that a push would publish the change alone and overwrite nobody's work. */
export async function planPull(place: Place, branch: string, wantedBase?: string): Promise<Plan> {
  const { github, dir, home, fork } = place;
  const refuse = (message: string, hint: string): never => {
    throw new SurefootError('usage', message, { hint });
  };
  if (!(await isBranchName(dir, branch)))
    refuse(`"${branch}" is not a valid branch name.`, 'Give another with --head.');
  const uncommitted = (await readFolder(dir, { isSource })).git?.uncommitted ?? [];
  if (uncommitted.length > 0)
    refuse(
      `Work that is not committed would be pushed: ${uncommitted.slice(0, 5).join(', ')}.`,
      'Stash it or have git ignore it.',
    );

  const base = wantedBase ?? (await github.api.repos.get({ owner: home.owner, repo: home.repo })).data.default_branch;
  if (branch === base) refuse(`${branch} is the base of the pull request.`, 'Give another branch with --head.');
  const tip =
    (await remoteTip(place, home, base)) ?? refuse(`${home.name} has no branch ${base}.`, 'Name one with --base.');
  const head = await commitOf(dir, 'HEAD');
  if (head !== tip) {
    await fetchCommits(place, home, [tip], true);
    if (!head || (await git(dir, ['merge-base', head, tip], { tolerate: [1] })) !== head)
      refuse(
        `Commits that are not on ${home.name}/${base} would be pushed.`,
        `Check out ${base} as it is there, or give --base.`,
      );
  }

  const leftover = await remoteTip(place, fork, branch);
  if (leftover) {
    await fetchCommits(place, fork, [leftover]);
    if (!/^committer Surefoot <.*^Surefoot-Run: /ms.test(await git(dir, ['cat-file', 'commit', leftover])))
      refuse(`The branch ${branch} on ${fork.name} holds somebody's work.`, 'Give another name with --head.');
  }
  return { base, branch, leftover };
}

/** Pushes the run's commit and opens its pull request, as a draft unless it passed. Null if there is nothing fit to offer. */
export async function openPull(place: Place, plan: Plan, issue: Issue, result: RunResult): Promise<PullRequest | null> {
  const { github, home, fork } = place;
  const { report } = result;
  const made = report?.change?.branch;
  if (!report || !made || report.verdict === 'failed') return null;
  if (made.uncommitted.length > 0)
    throw new SurefootError('usage', `${made.name} holds work that was not committed, so it is not pushed.`);
  const meanwhile = await findPull(place, plan.branch);
  if (meanwhile) return meanwhile;

  const create = async (draft: boolean): Promise<PullRequest> => {
    const { data } = await github.api.pulls.create({
      ...{ owner: home.owner, repo: home.repo, base: plan.base, head: `${fork.owner}:${plan.branch}`, draft },
      title: [...unlinked(issue.title)].slice(0, 200).join(''),
      body: github.redact(evidenceText(issue, result, report)),
    });
    return { number: data.number, url: data.html_url, state: data.state, created: true };
  };
  try {
    await pushCommit(place, made.commit, plan.branch, plan.leftover);
    // Some plans have no drafts in private repositories.
    return await create(report.verdict !== 'passed').catch((error: unknown) =>
      refusedWith(error, 422) && /draft/i.test(error.message) ? create(false) : Promise.reject(error),
    );
  } catch (error) {
    // Another run was quicker, or the answer to our own request was lost.
    return (await findPull(place, plan.branch)) ?? Promise.reject(error);
  }
}
