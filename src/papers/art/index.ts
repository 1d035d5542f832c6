import type { Effects } from '../../core/effects.js';
import { withRetries } from '../../models/retry.js';
import { openAiEndpoint } from '../../models/served/endpoint.js';
import type { Recorder } from '../../run/effects/recorder.js';
import { once } from '../../run/effects/recorder.js';
import type { Extension } from '../../run/extension.js';
import type { Settings } from '../../settings/settings.js';
import { drawKind } from './draw.js';
import { generateImage } from './generate.js';

export const art: Extension = {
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
