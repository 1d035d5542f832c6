import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import { parseOrRefuse, refusal } from './recipe.js';

export const bytesPerValue = { BF16: 2, F16: 2, F32: 4 };

export interface StoredTensor {
  file: string;
  dtype: keyof typeof bytesPerValue;
  shape: number[];
  /** Where its bytes start in the file. */
  position: number;
}

const maxHeaderBytes = 100_000_000;
const offset = z.int().nonnegative();
const headerSchema = z.object({ __metadata__: z.unknown().optional() }).catchall(
  z.object({
    dtype: z.enum(['BF16', 'F16', 'F32']),
    shape: z.array(offset),
    data_offsets: z.tuple([offset, offset]),
  }),
);

export async function listTensors(repo: string, file: string): Promise<[string, StoredTensor][]> {
  const handle = await open(file);
  try {
    const damaged = refusal(repo, `${basename(file)} is damaged`);
    const { size } = await handle.stat();
    const length = Number((await handle.read(Buffer.alloc(8), 0, 8, 0)).buffer.readBigUInt64LE());
    if (length > Math.min(size - 8, maxHeaderBytes)) throw damaged;
    const { buffer } = await handle.read(Buffer.alloc(length), 0, length, 8);
    const { __metadata__, ...tensors } = parseOrRefuse(repo, basename(file), buffer.toString(), headerSchema);
    return Object.entries(tensors).map(([name, { dtype, shape, data_offsets }]) => {
      const [start, end] = data_offsets;
      if (end - start !== shape.reduce((a, b) => a * b, bytesPerValue[dtype]) || 8 + length + end > size) throw damaged;
      return [name, { file, dtype, shape, position: 8 + length + start }];
    });
  } finally {
    await handle.close();
  }
}
