import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { messageOf, SurefootError } from '../../core/error.js';
import { withRetries } from '../retry.js';
import { type Endpoint, isLoopback, type ServedOptions, withPath } from './endpoint.js';
import { type Failure, keyError, oneLine, sortFailure } from './failure.js';

type HttpResponse = Dispatcher.ResponseData;

/** With its alternatives, a streamed token takes about a kilobyte. */
export const mostResponseMiB = 256;

// The built-in fetch gives up after five silent minutes, and a CPU can take longer than that to read a prompt.
const patient = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: mostResponseMiB * 2 ** 20 };
const direct = new Agent(patient);
let proxied: Dispatcher | undefined;

const probeTimeoutMs = 15_000;

/** A POST if there is a body, otherwise a GET. Redirects are not followed, so a key goes only where it was sent. */
export function send(endpoint: Endpoint, path: string, body: unknown, signal: AbortSignal): Promise<HttpResponse> {
  if (!isLoopback(endpoint.url)) proxied ??= new EnvHttpProxyAgent(patient);
  const [pathname, query] = path.split('?');
  const url = withPath(endpoint.url, (base) => base + pathname);
  for (const [name, value] of new URLSearchParams(query)) url.searchParams.set(name, value);
  return request(url, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { 'content-type': 'application/json', 'user-agent': 'surefoot', ...endpoint.headers },
    body: body === undefined ? undefined : JSON.stringify(body),
    dispatcher: isLoopback(endpoint.url) ? direct : proxied,
    signal,
  });
}

/** The whole answer: its body is JSON where it parses, and otherwise text. */
export async function readWhole(response: HttpResponse): Promise<Failure> {
  const { statusCode: status, headers } = response;
  const text = await response.body.text();
  try {
    return { status, headers, body: JSON.parse(text) };
  } catch {
    return { status, headers, body: text };
  }
}

export function networkProblem(endpoint: Endpoint, error: unknown): string {
  return oneLine(endpoint, messageOf(error) || String((error as NodeJS.ErrnoException).code));
}

/** Asks something that the server may not know. Undefined: it did not tell. */
export async function inquire<T>(
  endpoint: Endpoint,
  path: string,
  signal?: AbortSignal,
  body?: unknown,
): Promise<T | undefined> {
  const answer = await exchange(endpoint, path, signal, body).catch(() => void signal?.throwIfAborted());
  return answer && contentOf<T>(answer);
}

/** The first free request. An unreachable server or a refused key is a `usage` error; a loading model is waited for. */
export function greet(
  endpoint: Endpoint,
  path: string,
  { signal = new AbortController().signal, onProgress }: Pick<ServedOptions, 'signal' | 'onProgress'>,
  body?: unknown,
): Promise<Failure> {
  const attempt = async (): Promise<Failure> => {
    const answer = await exchange(endpoint, path, signal, body).catch((error: unknown) => {
      throw new SurefootError('usage', `${endpoint.label} cannot be reached: ${networkProblem(endpoint, error)}`, {
        hint: endpoint.downHint ?? 'Check the base URL and the network, and that the server is running.',
      });
    });
    const says = (pattern: RegExp): boolean => pattern.test(JSON.stringify(answer.body));
    // A restricted key may chat although it may not list models.
    if (answer.status === 401 && !says(/missing scopes/i)) throw keyError(endpoint, 'usage');
    if (answer.status === 503 && says(/loading model/i)) throw sortFailure(endpoint, answer);
    return answer;
  };
  const onRetry = (): void => onProgress?.({ type: 'notice', message: `${endpoint.label} is loading its model.` });
  return withRetries(attempt, { signal, onRetry, attempts: 12, baseMs: 500 });
}

export function contentOf<T>({ status, body }: Failure): T | undefined {
  return status === 200 && typeof body === 'object' && body !== null ? (body as T) : undefined;
}

async function exchange(endpoint: Endpoint, path: string, signal?: AbortSignal, body?: unknown): Promise<Failure> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new Error('no answer in time')), probeTimeoutMs);
  try {
    return await readWhole(await send(endpoint, path, body, AbortSignal.any([limit.signal, signal ?? limit.signal])));
  } finally {
    clearTimeout(timer);
  }
}
