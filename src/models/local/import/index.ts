import { open, rename, rm } from 'node:fs/promises';
import { type FetchOptions, progressOf } from '../download.js';
import { ggufHeader, isMatrix, paddingAfter, valuesIn } from './header.js';
import { layOut, type Tensor } from './layout.js';
import { interleaveHalves, quantize, toFloats } from './numbers.js';
import type { Recipe } from './recipe.js';
import { bytesPerValue, listTensors } from './safetensors.js';

export { readRecipe, refusal, settingsFiles } from './recipe.js';

/** Writes the safetensors shards as one Q8_0 GGUF file, which appears at `target` only when it is whole. */
export async function importModel(
  recipe: Recipe,
  shards: string[],
  target: string,
  options: FetchOptions,
): Promise<void> {
  const stored = await Promise.all(shards.map((shard) => listTensors(recipe.repo, shard)));
  const tensors = layOut(recipe, new Map(stored.flat()));
  const total = tensors.reduce((sum, tensor) => sum + valuesIn(tensor) * bytesPerValue[tensor.dtype], 0);
  const report = progressOf(`Importing ${recipe.repo}`, total, options);
  const part = `${target}.part`;
  // A new file, so that a process that lost the lock while suspended cannot write into this one.
  await rm(part, { force: true });
  const output = await open(part, 'ax');
  try {
    await output.appendFile(ggufHeader(recipe, tensors));
    let done = 0;
    for (const tensor of tensors) {
      let written = 0;
      for await (const values of slicesOf(tensor, recipe.headSize)) {
        options.signal?.throwIfAborted();
        const bytes = isMatrix(tensor) ? quantize(values) : new Uint8Array(values.buffer);
        await output.appendFile(bytes);
        written += bytes.length;
        done += values.length * bytesPerValue[tensor.dtype];
        report(done);
      }
      await output.appendFile(Buffer.alloc(paddingAfter(written)));
    }
    await output.sync();
  } finally {
    await output.close();
  }
  await rename(part, target);
}

/** A tensor's values, a few whole heads at a time, so that memory does not grow with the model. */
async function* slicesOf(tensor: Tensor, headSize: number): AsyncGenerator<Float32Array> {
  const columns = tensor.shape.at(-1) ?? 1;
  const width = bytesPerValue[tensor.dtype];
  const step = 4 * headSize * columns;
  const input = await open(tensor.file);
  try {
    for (let from = 0; from < valuesIn(tensor); from += step) {
      const bytes = new Uint8Array(Math.min(step, valuesIn(tensor) - from) * width);
      await input.read(bytes, 0, bytes.length, tensor.position + from * width);
      const values = toFloats(bytes.buffer, tensor.dtype);
      yield tensor.rotary ? interleaveHalves(values, columns, headSize) : values;
    }
  } finally {
    await input.close();
  }
}
