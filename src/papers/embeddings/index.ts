import { setImmediate as breathe } from 'node:timers/promises';
import pLimit from 'p-limit';
import { messageOf, SurefootError } from '../../core/error.js';
import { type Installing, provide } from '../../core/on-demand.js';
import { openChunker, openEncoder } from './encoder.js';
import { obtainEncoder } from './obtain.js';

export const defaultEmbedder = 'Xenova/all-MiniLM-L6-v2';

export interface Embedder {
  name: string;
  /** One unit vector a text: the mean of its tokens' vectors, however long it is. */
  embed(texts: string[]): Promise<Float32Array[]>;
  close(): Promise<void>;
}

/** Opens an ONNX text encoder by its hub name or its folder. */
export async function openEmbedder(
  given: string | undefined,
  options: Installing & { modelsDir: string },
): Promise<Embedder> {
  const name = given ?? defaultEmbedder;
  const { dir, graph } = await obtainEncoder(name, options.modelsDir, options);
  await provide('embeddings', options);
  const unusable = (cause: unknown): never => {
    throw new SurefootError('setup', `${name} cannot be used for embeddings: ${messageOf(cause)}`, {
      hint: `Choose an encoder that was exported for feature extraction, such as ${defaultEmbedder}. Its files are in ${dir}.`,
      cause,
    });
  };
  const chunksOf = await openChunker(dir).catch(unusable);
  const encoder = await openEncoder(graph).catch(unusable);

  async function embedOne(text: string): Promise<Float32Array> {
    let sum: number[] = [];
    for (const chunk of chunksOf(text)) {
      // The encoder blocks the thread, so timers and Ctrl-C get their turn between chunks.
      await breathe();
      options.signal?.throwIfAborted();
      for (const token of await encoder.encode(chunk).catch(unusable)) {
        sum = Array.from(token, (value, index) => value + (sum[index] ?? 0));
      }
    }
    const length = Math.hypot(...sum);
    return Float32Array.from(sum, (value) => value / length);
  }

  // A session takes one input at a time.
  const inTurn = pLimit(1);
  return { name, embed: (texts) => inTurn.map(texts, embedOne), close: () => inTurn(encoder.close) };
}

/** The cosine of two unit vectors. */
export function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] ?? 0) * (b[index] ?? 0);
  return sum;
}

/** A unit vector at a byte a dimension, small enough to keep with each result. It moves a cosine by about 0.001. */
export function packVector(vector: Float32Array): string {
  const peak = Math.max(...vector.map(Math.abs));
  return Buffer.from(Int8Array.from(vector, (value) => Math.round((value / peak) * 127)).buffer).toString('base64');
}

export function unpackVector(packed: string): number[] {
  const values = [...Int8Array.from(Buffer.from(packed, 'base64'))];
  const length = Math.hypot(...values);
  return values.map((value) => value / length);
}
