import { SurefootError } from '../../core/error.js';
import type { Piece } from './collect.js';
import { type Endpoint, isLoopback } from './endpoint.js';
import { type Failure, sortFailure } from './failure.js';
import { mostResponseMiB, networkProblem, readWhole, send } from './http.js';

interface Patience {
  firstTokenMs: number;
  stallMs: number;
}

/** The options of an SDK's client. Retries and time limits are ours, and so are the address and the headers. */
export interface Transport {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
  maxRetries: 0;
  timeout: number;
  logLevel: 'off';
}

/** One request, made with an SDK. */
export type Call = (transport: Transport) => AsyncIterable<Piece>;

/** After the finish reason only the counts are to come, and some servers never close the connection. */
const afterFinishMs = 5000;
/** An SDK reads an unfinished event again with each packet, so a long one would take minutes. */
const mostEventMiB = 8;

/** A server of one's own may have to load the model, queue the call and read the prompt on a CPU. */
export function patienceFor({ url }: Endpoint, spec: string, withTools: boolean): Patience {
  // A `-pro` model thinks in silence for as long.
  const quick = url.protocol === 'https:' && !isLoopback(url) && !/-pro\b/.test(spec);
  const [firstTokenMs, stallMs] = quick ? [600_000, 120_000] : [1_800_000, 300_000];
  // Many servers hold a call back until it is whole, and it may hold a long file.
  return { firstTokenMs, stallMs: withTools ? firstTokenMs : stallMs };
}

/**
 * Yields the pieces of a call. Only what the model wrote counts as a sign of life, so keep-alives hide no stall.
 * A refusal is thrown as the sorted error, and `failureOf` gives back what the server said.
 */
export async function* streamPieces(
  endpoint: Endpoint,
  call: Call,
  patience: Patience,
  signal?: AbortSignal,
): AsyncGenerator<Piece> {
  const { label } = endpoint;
  // An SDK wraps or swallows what its fetch throws, so the cause of an ending travels here.
  const ended = new AbortController();
  const end = (error: SurefootError): never => {
    ended.abort(error);
    throw error;
  };
  const giveUpAfter = (ms: number, problem: string): NodeJS.Timeout =>
    setTimeout(() => ended.abort(new SurefootError('transient', `${label} ${problem} for ${ms / 1000} s.`)), ms);
  const misdirected = (problem: string): never =>
    end(new SurefootError('provider', `${label} ${problem}.`, { hint: 'Check the base URL.' }));
  let timer = giveUpAfter(patience.firstTokenMs, 'did not begin its reply');
  let [eventBytes, finished] = [0, false];

  async function* bounded(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const bytes of body) {
      eventBytes += bytes.length;
      if (eventBytes > mostEventMiB * 2 ** 20)
        misdirected(`sent more than ${mostEventMiB} MiB for one piece of a reply`);
      yield bytes;
    }
  }
  const guardedFetch: typeof fetch = async (url, init) => {
    const either = AbortSignal.any([ended.signal, signal ?? ended.signal]);
    const response = await send(endpoint, new URL(String(url)).pathname, JSON.parse(String(init?.body)), either);
    if (response.statusCode !== 200) end(refusal(endpoint, await readWhole(response)));
    const type = String(response.headers['content-type']);
    if (type.includes('text/html')) misdirected('answered with a web page');
    const body = type.includes('application/json') ? response.body : bounded(response.body);
    return new Response(body, { headers: { 'content-type': type } });
  };

  try {
    const settings = { apiKey: 'unused', maxRetries: 0, timeout: 2 ** 31 - 1, logLevel: 'off' } as const;
    for await (const piece of call({ ...settings, baseURL: endpoint.url.origin, fetch: guardedFetch })) {
      eventBytes = 0;
      finished ||= piece.finish !== undefined;
      if (piece.text || piece.reasoning || piece.entries?.length || piece.calls?.length || piece.finish) {
        clearTimeout(timer);
        timer = giveUpAfter(finished ? afterFinishMs : patience.stallMs, 'stalled in its reply');
      }
      yield piece;
    }
    signal?.throwIfAborted();
    ended.signal.throwIfAborted();
  } catch (error) {
    signal?.throwIfAborted();
    const problem = ended.signal.aborted ? ended.signal.reason : error;
    // The SDKs throw an error inside a stream with its body as `error`.
    if (problem?.error) throw refusal(endpoint, { status: 200, body: problem.error });
    if (!finished) throw problem instanceof SurefootError ? problem : brokenConnection(endpoint, problem);
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
}

function brokenConnection(endpoint: Endpoint, error: Error & { code?: string }): SurefootError {
  const { label, downHint: hint } = endpoint;
  if (error.code === 'UND_ERR_RES_EXCEEDED_MAX_SIZE') {
    const message = `${label} sent more than ${mostResponseMiB} MiB for one reply.`;
    return new SurefootError('provider', message, { hint: 'Check the base URL.' });
  }
  const problem = networkProblem(endpoint, error.cause ?? error);
  return new SurefootError('transient', `The connection to ${label} failed: ${problem}`, { hint });
}

// Kept beside the error, not on it: a server's answer may repeat the key, and errors get printed.
const failures = new WeakMap<object, Failure>();

export function failureOf(error: unknown): Failure | undefined {
  return error instanceof SurefootError ? failures.get(error) : undefined;
}

function refusal(endpoint: Endpoint, failure: Failure): SurefootError {
  const error = sortFailure(endpoint, failure);
  failures.set(error, failure);
  return error;
}
