import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { SurefootError } from '../../../core/error.js';

/** For each input, a number that samples share if they printed the same. 0 is a crash or no output. */
const outputs = z.array(z.int());

const sample = z.object({
  temperature: z.number(),
  /** By estimator. Null: unmeasured. */
  u: z.record(z.string(), z.number().nullable()),
  logprobs: z.array(z.number()).nullable(),
  /** Whether each of the requirement's examples passed. */
  examples: z.array(z.boolean()),
  /** How many of the run's other checks failed. */
  faults: z.int(),
  outputs,
  /** Whether each hidden check passed. */
  hidden: z.array(z.boolean()).min(1),
  hiddenOutputs: outputs,
});

const entry = z.object({
  format: z.literal(1),
  task: z.string(),
  taskHash: z.string(),
  tier: z.string(),
  split: z.string().optional(),
  model: z.string(),
  /** Of the chain, its prompts and the settings. */
  fingerprint: z.string(),
  /** The greedy one first. */
  samples: z.array(sample).min(1),
});

export type PoolSample = z.infer<typeof sample>;
/** One line of a pool. It holds numbers only: no requirement, check, program or output. */
export type PoolEntry = z.infer<typeof entry>;

/** A file that does not exist is an empty pool. Where a task was recorded again, the later line counts. */
export async function readPool(path: string): Promise<PoolEntry[]> {
  const lines = existsSync(path) ? new TextDecoder().decode(await readFile(path)).split('\n') : [];
  const entries = lines.flatMap((line, index) => {
    try {
      return line.trim() === '' ? [] : [entry.parse(JSON.parse(line))];
    } catch (cause) {
      const hint = 'Name the file of a sample pool, or delete that line to record its task again.';
      throw new SurefootError('usage', `Line ${index + 1} of ${path} is not an entry of a pool.`, { hint, cause });
    }
  });
  return [...new Map(entries.map((one) => [one.task, one])).values()];
}
