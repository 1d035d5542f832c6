import { SurefootError } from '../../core/error.js';
import type { RunResult } from '../../core/result.js';
import type { Halt } from '../../core/tools.js';
import { commitOf } from '../../project/git.js';
import { execute } from '../../run/execute.js';
import { hostOf, withStore } from '../../run/host.js';
import { resultOf } from '../../run/inspect.js';
import { type ChangeOptions, changeJob } from '../../run/start/change.js';
import { labelled } from './markdown.js';
import type { Place } from './place.js';

export interface Issue {
  title: string;
  url: string;
  /** The title, the text and the comments, as a request for a change. */
  request: string;
}

/** Code, which is kept, or an HTML comment, which nobody who approved the issue on its page has seen. */
const codeOrHidden = /(`{3,}|~{3,})[\s\S]*?(?:\1|$)|`[^`\n]*`|(<!--[\s\S]*?(?:-->|$))/g;
const recentRuns = 200;

export async function readIssue({ github, home, number }: Place, withComments = true): Promise<Issue> {
  const { api, redact } = github;
  const { data } = await api.issues.get({ owner: home.owner, repo: home.repo, issue_number: number });
  if (data.pull_request) {
    throw new SurefootError('usage', `#${number} is a pull request.`, { hint: `Try: surefoot review --pr ${number}` });
  }
  // An issue that was moved has its comments at its new address.
  const comments = withComments
    ? await api.paginate<{ body?: string; user: { login: string } | null }>(`GET ${data.comments_url}?per_page=100`)
    : [];
  const visible = (text: string | null | undefined): string =>
    (text ?? '').replace(codeOrHidden, (all, _fence, hidden) => (hidden ? '' : all)).trim();
  const remarks = comments.map(
    ({ user, body }) => `Comment by ${user?.login ?? 'a deleted user'}:\n\n${visible(body)}`,
  );
  const request = [data.title, visible(data.body), ...remarks].filter(Boolean).join('\n\n');
  return { title: redact(data.title), url: data.html_url, request: redact(request).replaceAll('\r\n', '\n') };
}

/**
 * Runs `change` on an issue. Strangers write issues, so the text cannot unlock the tests as a request can, and its
 * examples are run only in a sandbox. With `reuse`, a finished run for the same text and commit stands in for a new one.
 */
export function changeForIssue(issue: Issue, options: ChangeOptions, reuse = false): Promise<RunResult> {
  const host = hostOf(options);
  return withStore(host, async (store) => {
    const job = await changeJob(
      issue.request,
      { ...options, quoted: true, editTests: options.editTests === true },
      store,
      host,
    );
    const { repo, requirement, testCommand } = job.task;
    const { settings } = job.definition;
    if (!repo) throw new Error('A change has a repository.');
    repo.examples = settings.sandbox !== 'none';

    for (const summary of reuse ? await store.runs({ limit: recentRuns }) : []) {
      const good = summary.verdict === 'passed' || (summary.verdict === 'unproven' && !settings.strict);
      if (!good || summary.requirement !== requirement) continue;
      const events = await store.events(summary.run);
      const task = events.find((event) => event.type === 'run.started')?.task;
      if (!task || task.testCommand !== testCommand || task.repo?.editTests !== repo.editTests) continue;
      const result = resultOf(summary, events);
      const branch = result.report?.change?.branch;
      if (!branch || (await commitOf(repo.dir, `refs/heads/${branch.name}`)) !== branch.commit) continue;
      if ((await commitOf(repo.dir, `${branch.commit}^`)) !== (await commitOf(repo.dir, 'HEAD'))) continue;
      host.onEvent?.({ type: 'notice', message: `Run ${summary.run} has made this change already.` });
      return result;
    }
    return execute(job, store, host);
  });
}

/** Tells the issue's readers what the team could not get past, once. Gives the comment's address. */
export async function commentOnHalt({ github, home, number }: Place, { role, text }: Halt): Promise<string> {
  const { api, redact } = github;
  const { data } = await api.issues.get({ owner: home.owner, repo: home.repo, issue_number: number });
  const body = redact(
    `${labelled(`Surefoot stopped, and opened no pull request. Its ${role} says:`, text)}\n\nAnswer in a comment, then run it again.`,
  );
  const earlier = await api.paginate<{ body?: string; html_url: string }>(`GET ${data.comments_url}?per_page=100`);
  const comment =
    earlier.find((one) => one.body === body) ?? (await api.request(`POST ${data.comments_url}`, { body })).data;
  return comment.html_url;
}
