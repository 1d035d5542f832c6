import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { EnvHttpProxyAgent, fetch, type Headers } from 'undici';
import { isError, messageOf, SurefootError } from '../../../../core/error.js';
import { isLoopback } from '../../../../models/served/endpoint.js';
import { clip } from '../summary.js';
import type { Engine, WebResult } from './engines.js';

export type WebSearch = (query: string, signal: AbortSignal) => Promise<WebResult[]>;

const timeoutMs = 10_000;
const longestWaitMs = 5000;
const failuresInARow = 3;

/** Brave gives two values: for the second and for the month. */
function waitOf(headers: Headers): number {
  const seconds = Number.parseFloat(headers.get('retry-after') ?? headers.get('x-ratelimit-reset') ?? '');
  return Number.isNaN(seconds) ? 1000 : seconds * 1000;
}

function keyOf({ title, keyVariable }: Engine, env: NodeJS.ProcessEnv): string {
  const key = keyVariable ? env[keyVariable]?.trim() : '';
  if (!keyVariable || (key && /^[!-~]+$/.test(key))) return key ?? '';
  throw new SurefootError('usage', `${title} needs a key, and ${keyVariable} holds none.`, {
    hint: `Set ${keyVariable}, or leave out --web.`,
  });
}

function addressOf(engine: Engine, base = engine.url): URL {
  const url = URL.parse(base);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new SurefootError('usage', 'The search URL is not an http or https address without a login.', {
      hint: `Give one such as ${engine.url}.`,
    });
  }
  if (!url.pathname.endsWith(engine.path)) url.pathname = url.pathname.replace(/\/$/, '') + engine.path;
  return url;
}

/** One question at a time, as free plans demand. A service that refuses for good, or keeps failing, is left alone. */
export function webClient(engine: Engine, searchUrl: string | undefined, env: NodeJS.ProcessEnv): WebSearch {
  const key = keyOf(engine, env);
  const address = addressOf(engine, searchUrl);
  const dispatcher = isLoopback(address) ? undefined : new EnvHttpProxyAgent();

  const attempt: WebSearch = async (query, signal) => {
    const { params = {}, headers, body } = engine.request(query, key);
    const url = new URL(address);
    for (const [name, value] of Object.entries(params)) url.searchParams.set(name, value);
    const response = await fetch(url, {
      method: body ? 'POST' : 'GET',
      headers: { accept: 'application/json, text/html', 'user-agent': 'surefoot', ...headers },
      body: body && JSON.stringify(body),
      // A redirect would carry the query, and the key, to a place that the user did not name.
      redirect: 'manual',
      dispatcher,
      signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]),
    }).catch((error: Error) => {
      throw new SurefootError(
        'transient',
        `It cannot be reached: ${messageOf(error.cause ?? error) || error.message}.`,
      );
    });
    const { status } = response;
    const text = await response.text();
    if (status === 200) return resultsOf(engine, text);
    const said = clip((key ? text.replaceAll(key, '[key]') : text).replace(/\s+/g, ' ').trim(), 160);
    const message = `It answered ${status}. ${engine.advice[status] ?? said}`.trim();
    const passes = status >= 500 || (status === 429 && engine.isBriefLimit(text));
    throw new SurefootError(passes ? 'transient' : 'provider', message, { retryAfterMs: waitOf(response.headers) });
  };

  const inTurn = pLimit(1);
  let failures = 0;
  return (query, signal) =>
    inTurn(async () => {
      if (failures >= failuresInARow) throw new SurefootError('provider', 'It is no longer asked.');
      try {
        const results = await attempt(query, signal).catch(async (error: unknown) => {
          if (!isError(error, 'transient') || (error.retryAfterMs ?? Infinity) > longestWaitMs) throw error;
          await sleep(error.retryAfterMs, undefined, { signal });
          return attempt(query, signal);
        });
        failures = 0;
        return results;
      } catch (error) {
        if (!signal.aborted) failures += isError(error, 'provider') ? failuresInARow : 1;
        throw error;
      }
    });
}

function resultsOf(engine: Engine, text: string): WebResult[] {
  try {
    return engine.results(JSON.parse(text));
  } catch (cause) {
    if (cause instanceof SurefootError) throw cause;
    throw new SurefootError('provider', 'Its answer is no list of results. Check the search URL.', { cause });
  }
}
