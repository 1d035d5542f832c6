import { createParser } from 'eventsource-parser';
import { errors } from 'undici';
import { SurefootError } from '../../core/error.js';
import { type Endpoint, isLoopback } from './endpoint.js';
import { type Failure, sortFailure } from './failure.js';
import { type HttpResponse, mostResponseMiB, networkProblem, readWhole, send } from './http.js';

interface Patience {
  firstTokenMs: number;
  stallMs: number;
}

export interface StreamRequest {
  path: string;
  body: unknown;
  framing: 'events' | 'lines';
  patience: Patience;
  signal?: AbortSignal;
}

/** Stands for the `[DONE]` line that closes an OpenAI stream. */
const endOfStream: Record<string, unknown> = { endOfStream: true };

/** A server of one's own may have to load the model, queue the call and read the prompt on a CPU. */
export function patienceFor({ url }: Endpoint): Patience {
  const hosted = url.protocol === 'https:' && !isLoopback(url);
  return hosted ? { firstTokenMs: 600_000, stallMs: 120_000 } : { firstTokenMs: 1_800_000, stallMs: 300_000 };
}

/**
 * Yields what `read` makes of each JSON chunk; only that counts as a sign of life, so keep-alives hide no stall.
 * A refusal is thrown as the sorted error, and `failureOf` gives back what the server said.
 */
export async function* streamChunks<Chunk, Piece>(
  endpoint: Endpoint,
  { path, body, framing, patience, signal }: StreamRequest,
  read: (chunk: Chunk) => { piece: Piece; generated: boolean },
): AsyncGenerator<Piece> {
  const { label, downHint: hint } = endpoint;
  const watchdog = new AbortController();
  const giveUpAfter = (ms: number, problem: string): NodeJS.Timeout =>
    setTimeout(() => watchdog.abort(new SurefootError('transient', `${label} ${problem} for ${ms / 1000} s.`)), ms);
  let timer = giveUpAfter(patience.firstTokenMs, 'did not begin its reply');
  try {
    const response = await send(endpoint, path, body, AbortSignal.any([watchdog.signal, signal ?? watchdog.signal]));
    if (response.statusCode !== 200) throw refusal(endpoint, await readWhole(response));
    if (String(response.headers['content-type']).includes('text/html')) {
      await response.body.dump();
      throw new SurefootError('provider', `${label} answered with a web page.`, { hint: 'Check the base URL.' });
    }
    for await (const frame of framesOf(response, framing)) {
      const chunk = frame === '[DONE]' ? endOfStream : parseChunk(frame);
      if (chunk.error || chunk.object === 'error') throw refusal(endpoint, { status: 200, body: chunk });
      const { piece, generated } = read(chunk as Chunk);
      if (generated) {
        clearTimeout(timer);
        timer = giveUpAfter(patience.stallMs, 'stalled in its reply');
      }
      yield piece;
      if (chunk === endOfStream) return;
    }
  } catch (error) {
    signal?.throwIfAborted();
    watchdog.signal.throwIfAborted();
    if (error instanceof SurefootError) throw error;
    if (error instanceof errors.ResponseExceededMaxSizeError) {
      const message = `${label} sent more than ${mostResponseMiB} MiB for one reply.`;
      throw new SurefootError('provider', message, { hint: 'Check the base URL.' });
    }
    const problem = networkProblem(endpoint, error);
    throw new SurefootError('transient', `The connection to ${label} failed: ${problem}`, { hint });
  } finally {
    clearTimeout(timer);
  }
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

function parseChunk(frame: string): Record<string, unknown> {
  try {
    return JSON.parse(frame) ?? {};
  } catch {
    throw new Error('part of the reply was not JSON');
  }
}

async function* framesOf(response: HttpResponse, framing: StreamRequest['framing']): AsyncGenerator<string> {
  // Some servers answer a request for a stream with one JSON body: an error, or the whole reply.
  if (framing === 'events' && String(response.headers['content-type']).includes('application/json')) {
    yield await response.body.text();
    return;
  }
  const frames: string[] = [];
  const events = createParser({ onEvent: ({ data }) => frames.push(data) });
  let openLine = '';
  const feed = (text: string): void => {
    if (framing === 'events') {
      events.feed(text);
      return;
    }
    const lines = text.split('\n');
    lines[0] = openLine + lines[0];
    openLine = lines.pop() ?? '';
    frames.push(...lines);
  };
  const take = (): string[] => frames.splice(0).filter((frame) => frame.trim() !== '');
  const decoder = new TextDecoder();
  for await (const bytes of response.body) {
    feed(decoder.decode(bytes, { stream: true }));
    yield* take();
  }
  feed('\n\n');
  yield* take();
}
