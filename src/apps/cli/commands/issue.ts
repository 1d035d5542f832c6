import { SurefootError } from '../../../core/error.js';
import type { RunResult } from '../../../core/result.js';
import type { PullRequest } from '../../github/open-pull.js';
import type { Subcommand } from '../command.js';
import { addRunFlags, type RunFlags } from '../flags.js';
import { callerOf, published } from './github.js';

interface IssueFlags extends RunFlags {
  repo?: string;
  openPr?: boolean;
  base?: string;
  head?: string;
  comments: boolean;
  editTests?: boolean;
}

export const issue: Subcommand<IssueFlags> = {
  name: 'issue',
  define(command) {
    command
      .description('make the change that a GitHub issue asks for, and open a pull request')
      .argument('<issue>', 'its number, OWNER/REPO#NUMBER or its address')
      .option('--repo <dir>', 'the clone; by default the one around the working folder')
      .option('--open-pr', 'push the change and open a pull request, unless the issue has ours already')
      .option('--base <branch>', "the branch to merge into (default: the repository's own)")
      .option('--head <branch>', 'the branch to push (default: surefoot/issue-NUMBER)')
      .option('--no-comments', "leave out the issue's comments")
      .option('-o, --out <dir>', 'the folder for the patch and notes; it must be new or empty')
      .option('--test-cmd <command>', "the project's tests, instead of those that are found")
      .option('--edit-tests', "allow changes to the project's tests")
      .option('--chain <name|path>', 'another chain, such as change-single or a YAML file');
    addRunFlags(command);
  },
  async run(cli, [reference = ''], { repo, openPr, base, head, comments, editTests, ...flags }) {
    if (!openPr && (base ?? head) !== undefined) throw new SurefootError('usage', '--base and --head need --open-pr.');
    const [{ attend }, { requireToken }, { locate }, { readIssue, changeForIssue, commentOnHalt }, pulls] =
      await Promise.all([
        import('../attend.js'),
        import('../../github/client.js'),
        import('../../github/place.js'),
        import('../../github/issue.js'),
        import('../../github/open-pull.js'),
      ]);
    const caller = callerOf(cli);
    const place = await locate(reference, repo, caller);
    if (openPr) requireToken(place.github, '--open-pr');
    const branch = head ?? `surefoot/issue-${place.number}`;
    const existing = openPr ? await pulls.findPull(place, branch) : null;
    if (existing)
      return published(cli, { json: { run: null, verdict: null }, text: '' }, Promise.resolve(told(existing)));

    const read = await readIssue(place, comments);
    const plan = openPr ? await pulls.planPull(place, branch, base) : null;
    caller.signal?.throwIfAborted();
    const outcome = await attend(cli, flags, (options) =>
      changeForIssue(read, { ...options, repo, editTests }, openPr),
    );
    if (!plan) return outcome;
    const halted = (outcome.json as RunResult).report?.halted;
    const commented = (comment: string): ReturnType<typeof told> => ({
      json: { pullRequest: null, comment },
      lines: [`Commented: ${comment}`],
    });
    if (halted) return published(cli, outcome, commentOnHalt(place, halted).then(commented));
    const opening = outcome.exit ? Promise.resolve(null) : pulls.openPull(place, plan, read, outcome.json as RunResult);
    return published(cli, outcome, opening.then(told));
  },
};

function told(pullRequest: PullRequest | null): { json: object; lines: string[] } {
  const json = { pullRequest };
  if (!pullRequest) return { json, lines: ['Nothing was pushed, and no pull request was opened.'] };
  const { created, state, url } = pullRequest;
  if (created) return { json, lines: [`Opened ${url}`] };
  return {
    json,
    lines: [`The issue has its pull request (${state}): ${url}`, 'For another, name a branch with --head.'],
  };
}
