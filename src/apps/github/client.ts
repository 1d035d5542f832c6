import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/rest';
import { messageOf, SurefootError } from '../../core/error.js';
import { maskSecrets } from '../../project/secrets.js';

export interface Caller {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  notify?(message: string): void;
}

export interface GitHub {
  api: Octokit;
  /** The origin of the site and of its git remotes. */
  server: string;
  token: string | undefined;
  /** Takes the token, and whatever else looks like a credential, out of a text. */
  redact(text: string): string;
}

interface Refusal {
  status?: number;
  message?: string;
  response?: { headers: Record<string, string | undefined> };
}

const retries = 3;
const longestWaitMs = 15 * 60_000;
const requestMs = 60_000;

const hints: Record<number, string> = {
  401: 'Check GITHUB_TOKEN.',
  403: 'The token lacks a permission. docs/github.md lists what each command needs.',
  404: 'It does not exist, or GITHUB_TOKEN gives no access to it.',
  410: 'It was deleted, or issues are switched off for the repository.',
};

/** Where GitHub is, and the token, come from the environment alone: never from a repository or from a link. */
export function connect({ env, signal, notify }: Caller): GitHub {
  const server = addressIn(env, 'GITHUB_SERVER_URL', 'https://github.com').origin;
  const usual = server === 'https://github.com' ? 'https://api.github.com' : `${server}/api/v3`;
  const base = addressIn(env, 'GITHUB_API_URL', usual);
  const token = env.GITHUB_TOKEN?.trim() || env.GH_TOKEN?.trim() || undefined;
  if (token && !/^[!-~]+$/.test(token)) throw new SurefootError('usage', 'GITHUB_TOKEN holds more than a token.');
  const redact = (text: string): string => maskSecrets(token ? text.replaceAll(token, '<token>') : text);
  const quiet = (): void => {};
  const api = new Octokit({
    baseUrl: base.href.replace(/\/$/, ''),
    userAgent: 'surefoot',
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });

  api.hook.wrap('request', async (request, options) => {
    const url = new URL(api.request.endpoint(options).url);
    if (url.origin !== base.origin)
      throw new SurefootError('provider', `GitHub pointed to ${url.origin}, which is not its API.`);
    Object.assign(options.headers, {
      accept: 'application/vnd.github+json',
      'x-github-api-version': '2022-11-28',
      ...(token && { authorization: `Bearer ${token}` }),
    });
    for (let attempt = 0; ; attempt++) {
      options.request.signal = AbortSignal.any([AbortSignal.timeout(requestMs), ...(signal ? [signal] : [])]);
      try {
        return await request(options);
      } catch (error) {
        signal?.throwIfAborted();
        const waitMs = waitAfter(error as Refusal, options.method, attempt);
        const { status = 500, response } = error as Refusal;
        const answer = response ? `answered ${status} to` : 'could not be reached for';
        const message = redact(`GitHub ${answer} ${options.method} ${url.pathname}: ${messageOf(error)}`);
        // The cause is the status alone, because the library's error holds the request.
        if (waitMs === null) throw new SurefootError('provider', message, { hint: hints[status], cause: status });
        const seconds = Math.ceil(waitMs / 1000);
        if (attempt === retries || waitMs > longestWaitMs)
          throw new SurefootError('transient', message, { hint: `Try again in ${seconds} s.`, retryAfterMs: waitMs });
        notify?.(`${message} (trying again in ${seconds} s)`);
        await sleep(waitMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
      }
    }
  });
  return { api, server, token, redact };
}

/** Null where another try is no use. A write that failed on the way may have happened, so it is not sent again. */
export function waitAfter(
  { status = 500, message = '', response }: Refusal,
  method: string,
  attempt: number,
): number | null {
  if (status >= 500) return method === 'GET' ? 1000 * 2 ** attempt : null;
  if (status !== 403 && status !== 429) return null;
  const headers = response?.headers ?? {};
  const [after, reset] = [Number(headers['retry-after']), Number(headers['x-ratelimit-reset'])];
  if (after >= 0) return after * 1000;
  if (headers['x-ratelimit-remaining'] === '0' && reset > 0) return Math.max(0, reset * 1000 - Date.now()) + 1000;
  return status === 429 || /rate limit/i.test(message) ? 60_000 * 2 ** attempt : null;
}

export function refusedWith(error: unknown, status: number): error is SurefootError {
  return error instanceof SurefootError && error.cause === status;
}

export function requireToken({ token }: GitHub, flag: string): void {
  if (!token) throw new SurefootError('usage', `${flag} needs a token.`, { hint: 'Set GITHUB_TOKEN or GH_TOKEN.' });
}

function addressIn(env: NodeJS.ProcessEnv, name: string, usual: string): URL {
  const address = env[name] || usual;
  if (/^https?:\/\/[^@]+$/.test(address) && URL.canParse(address)) return new URL(address);
  throw new SurefootError('usage', `${name} must be an http or https address without credentials.`);
}
