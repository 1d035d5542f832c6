import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';

export interface Answer {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}
type User = { login: string; type: string };
type Comment = { path: string; line: number; side: string; body: string };
type Issue = { title: string; body: string | null; comments?: string[]; movedTo?: number; deleted?: boolean };
type Pull = {
  number: number;
  title: string;
  body: string | null;
  head: string;
  base: string;
  draft?: boolean;
  state: string;
};
type Review = { commit_id: string; body: string; event?: string; comments: Comment[]; user: User };

const refuse = (status: number, message: string, ...errors: string[]): Answer => ({
  status,
  body: { message, ...(errors.length > 0 && { errors }) },
});

/** The repository acme/shop on a loopback GitHub: the REST API with its documented traps, and real git over HTTP. */
export async function startGitHub() {
  const root = mkdtempSync(join(tmpdir(), 'surefoot-github-'));
  const bare = join(root, 'acme/shop.git');
  execFileSync('git', ['init', '-q', '--bare', '-b', 'main', bare]);
  const git = (...args: string[]): string =>
    execFileSync('git', args, { cwd: bare, encoding: 'utf8', stdio: 'pipe' }).trim();
  const state = {
    token: 'plain-test-token-0451',
    /** A `Bot` is the token of a workflow, which may not ask who it is. */
    user: { login: 'github-actions[bot]', type: 'Bot' },
    issues: new Map<number, Issue>(),
    pulls: [] as Pull[],
    reviews: [] as Review[],
    uploads: [] as { commit_sha: string; ref: string; log: unknown; polls: number }[],
    requests: [] as string[],
    /** Each answers, once, the next request that it matches. */
    faults: [] as (Answer & { on: RegExp })[],
  };
  let blockedUntil = 0;

  const filesOf = ({ base, head }: Pull): { filename: string; patch?: string }[] =>
    git('diff', '--name-only', '-z', `${base}...${head}`)
      .split('\0')
      .filter(Boolean)
      .map((filename) => ({ filename, patch: /^@@.*/ms.exec(git('diff', `${base}...${head}`, '--', filename))?.[0] }));
  const shown = (pull: Pull): object => ({
    ...pull,
    html_url: `${url}/acme/shop/pull/${pull.number}`,
    ...{ head: { sha: git('rev-parse', pull.head) }, base: { sha: git('rev-parse', pull.base) } },
  });

  function api(method: string, address: URL, sent: string): Answer {
    const path = address.pathname.replace('/api/v3', '').replace(/^\/repos\/acme\/shop/, '~');
    const number = Number(/\d+/.exec(path)?.[0]);
    const [issue, pull] = [state.issues.get(number), state.pulls.find((each) => each.number === number)];
    const issueUrl = (at: number): string => `${url}/api/v3/repos/acme/shop/issues/${at}`;
    const reviewUrl = (index: number): string => `${url}/acme/shop/pull/${number}#pullrequestreview-${index}`;
    const ok = (body: unknown): Answer => ({ status: 200, body });
    const missing = refuse(404, 'Not Found');
    switch (`${method} ${path.replace(/\d+/, 'N')}`) {
      case 'GET /user':
        return state.user.type === 'Bot' ? refuse(403, 'Resource not accessible by integration') : ok(state.user);
      case 'GET ~':
        return ok({ default_branch: 'main' });
      case 'GET ~/issues/N':
        if (!issue) return pull ? ok({ title: pull.title, pull_request: {} }) : missing;
        if (issue.deleted) return refuse(410, 'This issue was deleted');
        if (issue.movedTo) return { status: 301, headers: { location: issueUrl(issue.movedTo) } };
        return ok({
          ...{ ...issue, comments: issue.comments?.length ?? 0 },
          ...{ html_url: `${url}/acme/shop/issues/${number}`, comments_url: `${issueUrl(number)}/comments` },
        });
      case 'GET ~/issues/N/comments':
        return page(
          address,
          issue?.comments?.map((body, id) => ({
            id,
            body,
            html_url: `${url}/comment/${id}`,
            user: id ? { login: 'bo' } : null,
          })) ?? [],
        );
      case 'POST ~/issues/N/comments':
        if (!issue) return missing;
        issue.comments = [...(issue.comments ?? []), JSON.parse(sent).body];
        return ok({ html_url: `${url}/comment/${issue.comments.length - 1}` });
      case 'GET ~/pulls': {
        const [head, wanted] = [address.searchParams.get('head'), address.searchParams.get('state') ?? 'open'];
        // A head without its owner is ignored, not refused.
        const found = state.pulls.filter((each) => !head?.includes(':') || head === `acme:${each.head}`);
        return page(address, found.filter((each) => [each.state, 'all'].includes(wanted)).map(shown));
      }
      case 'POST ~/pulls':
        return createPull(JSON.parse(sent));
      case 'GET ~/pulls/N':
        return pull ? ok(shown(pull)) : missing;
      case 'GET ~/pulls/N/files':
        return pull ? page(address, filesOf(pull)) : missing;
      case 'GET ~/pulls/N/reviews':
        return page(
          address,
          state.reviews.map((review, index) => ({ ...review, html_url: reviewUrl(index) })),
        );
      case 'POST ~/pulls/N/reviews': {
        const review: Review = { ...JSON.parse(sent), user: state.user };
        const problem = pull ? reviewProblem(review, filesOf(pull)) : 'No such pull request';
        if (problem) return refuse(422, 'Unprocessable Entity', problem);
        return ok({ html_url: reviewUrl(state.reviews.push(review) - 1) });
      }
      case 'POST ~/code-scanning/sarifs': {
        const { commit_sha, ref, sarif } = JSON.parse(sent);
        if (!ref.startsWith('refs/')) return refuse(400, 'The ref must be a full one');
        const log = JSON.parse(String(gunzipSync(Buffer.from(sarif, 'base64'))));
        return { status: 202, body: { id: String(state.uploads.push({ commit_sha, ref, log, polls: 0 }) - 1) } };
      }
      case 'GET ~/code-scanning/sarifs/N': {
        const upload = state.uploads[number];
        return upload ? ok({ processing_status: upload.polls++ === 0 ? 'pending' : 'complete' }) : missing;
      }
      default:
        return missing;
    }
  }

  function createPull(sent: Pull): Answer {
    const head = sent.head.replace(/^acme:/, '');
    const invalid = (why: string): Answer => refuse(422, 'Validation Failed', why);
    if (!git('for-each-ref', `refs/heads/${head}`)) return invalid('head is invalid');
    if (!git('rev-list', `${sent.base}..${head}`)) return invalid('No commits between the branches');
    if (state.pulls.some((each) => each.head === head && each.state === 'open'))
      return invalid('A pull request already exists');
    if (!sent.title || sent.title.length > 256 || (sent.body?.length ?? 0) > 65_536)
      return invalid('Too long or empty');
    const pull = { ...sent, head, number: 100 + state.pulls.length, state: 'open' };
    state.pulls.push(pull);
    return { status: 201, body: shown(pull) };
  }

  function answer({ method = 'GET', headers, url: path = '' }: IncomingMessage, sent: Buffer): Answer {
    const address = new URL(path, url);
    const line = `${method} ${address.pathname}`;
    state.requests.push(line);
    const at = state.faults.findIndex(({ on }) => on.test(line));
    const [fault] = at < 0 ? [] : state.faults.splice(at, 1);
    if (fault) {
      const { 'retry-after': after, 'x-ratelimit-reset': reset = 0 } = fault.headers ?? {};
      blockedUntil = after ? Date.now() + Number(after) * 1000 - 20 : Number(reset) * 1000;
      return fault;
    }
    if (Date.now() < blockedUntil) return refuse(403, 'Banned for ignoring a limit');
    if (!path.startsWith('/api/v3/')) {
      if (headers.authorization === `Basic ${btoa(`x-access-token:${state.token}`)}`)
        return gitHttp(root, method, address, headers, sent);
      return { status: 401, headers: { 'www-authenticate': 'Basic realm="GitHub"' } };
    }
    if (!headers['user-agent']) return refuse(403, 'A User-Agent is required');
    if (!headers['x-github-api-version'] || headers.accept !== 'application/vnd.github+json')
      return refuse(400, 'Bad headers');
    if (!headers.authorization) return refuse(404, 'Not Found');
    if (headers.authorization !== `Bearer ${state.token}`) return refuse(401, 'Bad credentials');
    return api(method, address, String(sent));
  }

  const server = createServer(async (request, response) => {
    const { status, body = {}, headers } = answer(request, await buffer(request));
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(root, { recursive: true, force: true });
  });
  const env = { GITHUB_SERVER_URL: url, GITHUB_TOKEN: state.token };
  return Object.assign(state, { url, bare, git, env, remote: `${url}/acme/shop.git` });
}

function page(address: URL, all: unknown[]): Answer {
  const size = Math.min(100, Number(address.searchParams.get('per_page') ?? 30));
  const at = Number(address.searchParams.get('page') ?? 1);
  address.searchParams.set('page', String(at + 1));
  const headers = at * size < all.length ? { link: `<${address}>; rel="next"` } : undefined;
  return { status: 200, body: all.slice((at - 1) * size, at * size), headers };
}

function reviewProblem(
  { event, body, comments }: Review,
  files: { filename: string; patch?: string }[],
): string | null {
  if (event !== 'COMMENT' || !body) return 'On your own pull request, only a comment with a body is allowed';
  if ([body, ...comments.map((each) => each.body)].some(({ length }) => length > 65_536)) return 'Body is too long';
  const lines = new Set<string>();
  for (const { filename, patch = '' } of files) {
    let next = 0;
    for (const row of patch.split('\n')) {
      if (row.startsWith('@@')) next = Number(/\+(\d+)/.exec(row)?.[1]);
      else if (/^[ +]/.test(row)) lines.add(`RIGHT ${filename}:${next++}`);
    }
  }
  const inside = comments.every(({ side, path, line }) => lines.has(`${side} ${path}:${line}`));
  return inside ? null : 'Pull request review thread line must be part of the diff';
}

function gitHttp(root: string, method: string, address: URL, given: IncomingMessage['headers'], input: Buffer): Answer {
  const env = {
    ...{ PATH: process.env.PATH, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: '1', REMOTE_USER: 'ada' },
    ...{ REQUEST_METHOD: method, PATH_INFO: address.pathname, QUERY_STRING: address.search.slice(1) },
    ...{ CONTENT_TYPE: given['content-type'], HTTP_CONTENT_ENCODING: given['content-encoding'] },
    GIT_PROTOCOL: String(given['git-protocol'] ?? ''),
  };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input });
  const end = stdout.indexOf('\r\n\r\n');
  const fields = String(stdout.subarray(0, end)).toLowerCase().split('\r\n');
  const { status = '200', ...headers } = Object.fromEntries(fields.map((field) => field.split(': ')));
  return { status: Number.parseInt(status, 10), headers, body: stdout.subarray(end + 4) };
}
