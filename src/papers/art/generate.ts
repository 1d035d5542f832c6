import { SurefootError } from '../../core/error.js';
import type { Endpoint } from '../../models/served/endpoint.js';
import { sortFailure } from '../../models/served/failure.js';
import { contentOf, networkProblem, readWhole, send } from '../../models/served/http.js';
import { resizePng, type Size } from './render.js';

const timeoutMs = 5 * 60_000;

/** One attempt at an OpenAI-compatible image API. Null if the service refuses this prompt. */
export async function generateImage(
  endpoint: Endpoint,
  model: string,
  prompt: string,
  size: Size,
  signal: AbortSignal,
): Promise<Uint8Array | null> {
  // The service draws only large sizes, so the nearest shape is asked for and scaled down here.
  const ratio = size.width / size.height;
  const shape = ratio > 1.25 ? '1536x1024' : ratio < 0.8 ? '1024x1536' : '1024x1024';
  const body = { model, prompt, n: 1, size: shape, output_format: 'png', background: 'transparent' };
  const deadline = AbortSignal.timeout(timeoutMs);
  const answer = await send(endpoint, '/images/generations', body, AbortSignal.any([signal, deadline]))
    .then(readWhole)
    .catch((error: unknown) => {
      signal.throwIfAborted();
      const cause = deadline.aborted ? 'no image in time' : networkProblem(endpoint, error);
      throw new SurefootError('transient', `${endpoint.label}: ${cause}`);
    });
  if (answer.status === 400 && /moderation|safety|content.policy/i.test(JSON.stringify(answer.body))) return null;
  const data = contentOf<{ data?: { b64_json?: string }[] }>(answer)?.data?.[0]?.b64_json;
  if (!data) throw sortFailure(endpoint, answer);
  return resizePng(Buffer.from(data, 'base64'), size);
}
