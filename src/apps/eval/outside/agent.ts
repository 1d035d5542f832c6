import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { messageOf, SurefootError } from '../../../core/error.js';
import { withHome } from '../../../core/paths.js';
import { strict } from '../../../core/schema.js';
import { readTextFile } from '../../../core/text.js';
import type { Host } from '../../../run/host.js';

const largestFile = 2 ** 20;

const agentSchema = strict({
  /** Run in the task's project, with TASK_FILE, ENTRY_FILE, OPENAI_BASE_URL and MODEL_WINDOW set. */
  command: z.string().trim().min(1),
  /** Where the agent is installed. The box sees these folders, cannot change them, and has their `bin` on its PATH. */
  reads: z.array(z.string()).default([]),
  env: z.record(z.string(), z.coerce.string()).default({}),
  /** What the agent prints when it holds the task to be done. */
  done: z.string().min(1).optional(),
});

/** Another tool that takes a task and writes code, as a YAML file describes it. */
export type OutsideAgent = z.infer<typeof agentSchema>;

export function readAgent(path: string, { cwd, env }: Host): OutsideAgent {
  const file = resolve(cwd, path);
  try {
    const parsed = agentSchema.safeParse(parse(readTextFile(file, largestFile)));
    if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
    const reads = parsed.data.reads.map((folder) => resolve(dirname(file), withHome(folder, env)));
    const absent = reads.find((folder) => !existsSync(folder));
    if (absent) throw new Error(`${absent} does not exist. Install the agent there, or correct "reads".`);
    return { ...parsed.data, reads };
  } catch (cause) {
    const hint = 'docs/evaluation.md describes the format.';
    throw new SurefootError('usage', `The agent ${path} cannot be used. ${messageOf(cause)}`, { hint, cause });
  }
}
