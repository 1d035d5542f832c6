import type { Effects } from '../../core/effects.js';
import { openAiEndpoint } from '../../models/openai/endpoint.js';
import { withRetries } from '../../models/retry.js';
import type { Recorder } from '../../run/effects/recorder.js';
import { once } from '../../run/effects/recorder.js';
import type { Settings } from '../../settings/settings.js';
import { generateImage } from './generate.js';

/** The effect that has an image service draw. */
export function createDraw(
  recorder: Recorder,
  { imageModel, imageUrl }: Settings,
  env: NodeJS.ProcessEnv,
): Effects['draw'] {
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
