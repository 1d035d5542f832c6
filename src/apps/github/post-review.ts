import type { Anchored } from './anchors.js';
import { refusedWith } from './client.js';
import { block, fitting, inline, labelled } from './markdown.js';
import type { Place } from './place.js';
import type { Pull } from './pull.js';

export interface Posted {
  url: string;
  /** False if an earlier review had said it all. */
  created: boolean;
}

const maxComments = 50;
/** The last line of our reviews: the commit, and the findings that were reported. */
const marker = /\n<!-- surefoot-review ([\w ]+) -->\s*$/;
const keyOf = ({ fingerprint, confirmedBy }: Anchored): string => `${fingerprint}${confirmedBy ? 'c' : ''}`;

/** Posts one review with the findings that no earlier review of ours has reported. */
export async function postReview({ place, head }: Pull, findings: Anchored[], unread: string[]): Promise<Posted> {
  const { api, redact } = place.github;
  const pull = { owner: place.home.owner, repo: place.home.repo, pull_number: place.number };
  const earlier = await ownReviews(place);
  const said = new Set(earlier.flatMap(({ keys }) => keys));
  const fresh = findings.filter((finding) => !said.has(keyOf(finding)) && !said.has(`${finding.fingerprint}c`));
  const last = earlier.findLast(({ keys }) => keys.includes(head));
  if (last && fresh.length === 0) return { url: last.url, created: false };

  const files = await api.paginate(api.pulls.listFiles, { ...pull, per_page: 100 });
  const patches = new Map(files.map(({ filename, patch }) => [filename, patch ?? '']));
  const send = async (onLines: Anchored[]): Promise<Posted> => {
    const rest = fresh.filter((finding) => !onLines.includes(finding));
    const opening = summary(findings, fresh.length, unread);
    const paragraphs = rest.map((each) => `---\n\n**${inline(each.path)}, line ${each.line}**\n\n${findingText(each)}`);
    const shown = fitting([opening, ...paragraphs]) - 1;
    const keys = [...onLines, ...rest.slice(0, shown)].map(keyOf);
    const body = [
      opening,
      ...paragraphs.slice(0, shown),
      ...(shown < rest.length ? [`${rest.length - shown} more did not fit here. The run's report has them.`] : []),
      `<!-- surefoot-review ${[head, ...keys].join(' ')} -->`,
    ].join('\n\n');
    const comments = onLines.map((each) => ({
      path: each.path,
      line: each.line,
      side: 'RIGHT',
      body: redact(findingText(each)),
    }));
    // COMMENT is the one event that is allowed on one's own pull request, and a model should not approve.
    const { data } = await api.pulls.createReview({
      ...pull,
      commit_id: head,
      event: 'COMMENT',
      body: redact(body),
      comments,
    });
    return { url: data.html_url, created: true };
  };
  const onLines = fresh.filter(({ path, line }) => inHunk(patches.get(path) ?? '', line)).slice(0, maxComments);
  // One comment that GitHub places outside the diff, as after a push meanwhile, fails them all without being named.
  return send(onLines).catch((error: unknown) =>
    refusedWith(error, 422) && onLines.length > 0 ? send([]) : Promise.reject(error),
  );
}

/** Anyone can write the marker, so only our own account's count. An app's token has no user to ask for. */
async function ownReviews({ github: { api }, home, number }: Place): Promise<{ url: string; keys: string[] }[]> {
  const all = await api.paginate(api.pulls.listReviews, {
    owner: home.owner,
    repo: home.repo,
    pull_number: number,
    per_page: 100,
  });
  const marked = all.filter(({ body }) => marker.test(body ?? ''));
  if (marked.length === 0) return [];
  const login = await api.users.getAuthenticated().then(
    ({ data }) => data.login,
    (error: unknown) => (refusedWith(error, 403) ? null : Promise.reject(error)),
  );
  return marked
    .filter(({ user }) => (login ? user?.login === login : user?.type === 'Bot'))
    .map(({ html_url, body }) => ({ url: html_url, keys: marker.exec(body)?.[1]?.split(' ') ?? [] }));
}

function inHunk(patch: string, line: number): boolean {
  return [...patch.matchAll(/^@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@/gm)].some(
    ([, start, count = '1']) => line >= Number(start) && line < Number(start) + Number(count),
  );
}

function summary(findings: Anchored[], fresh: number, unread: string[]): string {
  const confirmed = findings.filter(({ confirmedBy }) => confirmedBy).length;
  const counts = `Findings: ${findings.length}. Confirmed by a check: ${confirmed}. Reported earlier: ${findings.length - fresh}.`;
  const gaps = unread.length > 0 ? `\n\nNo reviewer read these files:\n\n${block(unread.join('\n'))}` : '';
  return `### Surefoot review\n\n${findings.length > 0 ? counts : 'No findings.'}${gaps}`;
}

function findingText({ severity, issue, thought, suggestion, confidence, confirmedBy }: Anchored): string {
  return [
    labelled(`Issue (${severity}):`, issue),
    thought && labelled('Why:', thought),
    suggestion && labelled('Suggestion:', suggestion),
    confirmedBy
      ? `**Confirmed by:** ${inline(confirmedBy.title)}\n\n${block(confirmedBy.detail)}`
      : `No check confirms this. The model's confidence: ${confidence ?? 'not stated'}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
