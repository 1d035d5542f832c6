import type { Effects } from '../../core/effects.js';
import { SurefootError } from '../../core/error.js';
import { withRetries } from '../../models/retry.js';
import type { Endpoint } from '../../models/served/endpoint.js';
import { openAiEndpoint } from '../../models/served/endpoint.js';
import { sortFailure } from '../../models/served/failure.js';
import { contentOf, networkProblem, readWhole, send } from '../../models/served/http.js';
import { once, type Recorder } from '../../run/effects/recorder.js';
import type { Extension } from '../../run/extension.js';
import { baseUrl, text } from '../../settings/schema.js';
import type { Settings } from '../../settings/settings.js';
import { drawKind } from './draw.js';
import { resizePng, type Size } from './render.js';

declare module '../../settings/schema.js' {
  interface AddedSettings {
    /** A model of an OpenAI-compatible image API. Without one, the chat model draws SVG. */
    imageModel?: string;
    imageUrl?: string;
  }
}

export const art: Extension = {
  settings: { imageModel: { schema: text }, imageUrl: { schema: baseUrl } },
  steps: { draw: drawKind },
  open: async ({ settings, host }) => ({ effects: (recorder) => ({ draw: createDraw(recorder, settings, host.env) }) }),
};

/** The effect that has an image service draw. */
function createDraw(recorder: Recorder, { imageModel, imageUrl }: Settings, env: NodeJS.ProcessEnv): Effects['draw'] {
  return async (key, { description, width, height }, signal) => {
    if (!imageModel) return null;
    const image = await once(
      recorder,
      { type: 'draw', key },
      [imageModel, description, width, height],
      signal,
      async () => {
        const attempt = (): Promise<Uint8Array | null> =>
          generateImage(openAiEndpoint(env, imageUrl), imageModel, description, { width, height }, signal);
        const png = await withRetries(attempt, {
          signal,
          onRetry: (message, waitMs) => recorder.emit({ type: 'ask.retried', key, message, waitMs }),
        });
        return png && recorder.blobs.put(png);
      },
    );
    return image === null ? null : recorder.blobs.get(image);
  };
}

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
