import { basename, isAbsolute, join } from 'node:path';
import { messageOf } from '../../core/error.js';
import { defaultEmbedder, type Embedder, openEmbedder } from '../../papers/embeddings/index.js';
import type { Mark } from '../../papers/metrics/mark.js';
import type { ProjectScore } from '../../papers/metrics/score.js';
import type { Host } from '../../run/host.js';

/** `none` leaves K out. So does a default that cannot be had; a model that the user named is never dropped. */
export async function embedderFor(name: string | undefined, host: Host): Promise<Embedder | null> {
  if (name === 'none') return null;
  const options = {
    home: host.home,
    modelsDir: join(host.home, 'models'),
    signal: host.signal,
    onProgress: host.onEvent,
  };
  try {
    const embedder = await openEmbedder(name, options);
    return { ...embedder, name: isAbsolute(embedder.name) ? basename(embedder.name) : embedder.name };
  } catch (error) {
    if (name !== undefined || host.signal.aborted) throw error;
    const message = `K is not measured, because ${defaultEmbedder} could not be opened: ${messageOf(error)}`;
    host.onEvent?.({ type: 'notice', message });
    return null;
  }
}

/** Without the reasons, which quote the program. */
export function keepable(score: ProjectScore): ProjectScore {
  const bare = ({ c, e }: { c: Mark; e: Mark }): { c: Mark; e: Mark } => ({
    c: { value: c.value },
    e: { value: e.value },
  });
  return { ...score, published: bare(score.published), strict: bare(score.strict) };
}

export function flatScores({ published, strict, k, files, lines }: ProjectScore): Record<string, number | null> {
  const [publishedC, publishedE] = [published.c.value, published.e.value];
  return { publishedC, publishedE, strictC: strict.c.value, strictE: strict.e.value, k, files, lines };
}
