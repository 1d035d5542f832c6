import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { messageOf, SurefootError } from '../../core/error.js';
import { isJson } from '../../core/text.js';
import { newRunId } from '../../journal/runs.js';
import { checkOutput } from '../../project/output.js';
import type { ArmRecord, TaskResult } from './results.js';

const headFile = 'evaluation.json';
const resultsFile = 'results.jsonl';

const armSchema: z.ZodType<ArmRecord> = z.object({
  name: z.string(),
  chain: z.string(),
  model: z.string(),
  settings: z.record(z.string(), z.unknown()),
  fingerprint: z.string(),
  reimplementation: z.boolean(),
});
const headSchema = z.looseObject({
  format: z.literal(1),
  id: z.string(),
  createdAt: z.string(),
  taskSets: z.array(z.string()),
  arms: z.array(armSchema),
});
const resultSchema: z.ZodType<TaskResult> = z.looseObject({
  arm: z.string(),
  task: z.string(),
  taskHash: z.string(),
  tier: z.string(),
  run: z.string(),
  verdict: z.enum(['passed', 'unproven', 'failed']).nullable(),
  hidden: z.object({ passed: z.int(), total: z.int() }).nullable(),
  solved: z.boolean().nullable(),
  calls: z.number(),
  promptTokens: z.number(),
  completionTokens: z.number(),
  costUsd: z.number().nullable(),
  cachedCalls: z.number(),
  durationMs: z.number().nullable(),
  scores: z.record(z.string(), z.number().nullable()),
});

/** What a results folder holds. */
export interface Kept {
  head: z.infer<typeof headSchema>;
  results: TaskResult[];
}

export interface Folder extends Kept {
  add(result: TaskResult): Promise<void>;
  saveHead(): Promise<void>;
  close(): Promise<void>;
}

export async function readFolder(dir: string): Promise<Kept> {
  const read = async (name: string): Promise<string> => new TextDecoder().decode(await readFile(join(dir, name)));
  let place = headFile;
  try {
    const head = headSchema.parse(JSON.parse(await read(headFile)));
    const lines = existsSync(join(dir, resultsFile)) ? (await read(resultsFile)).split('\n') : [];
    // A last line that is not closed was cut short by a kill. Its run is in the store, and is judged again.
    if (!isJson(lines.at(-1) ?? '')) lines.pop();
    const results = lines.flatMap((line, index) => {
      place = `${resultsFile}, line ${index + 1}`;
      return line.trim() === '' ? [] : [resultSchema.parse(JSON.parse(line))];
    });
    return { head, results: [...new Map(results.map((result) => [resultKey(result), result])).values()] };
  } catch (cause) {
    const problem = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
    throw new SurefootError('usage', `${dir} is not a readable results folder (${place}): ${problem}`, {
      hint: 'Name a folder that "surefoot eval" wrote, or mend that file.',
      cause,
    });
  }
}

export function resultKey({ arm, taskHash }: Pick<TaskResult, 'arm' | 'taskHash'>): string {
  return `${arm}/${taskHash}`;
}

/** What the folder holds, or the start of a new evaluation. It creates nothing. */
export async function peekFolder(dir: string): Promise<Kept> {
  if (existsSync(join(dir, headFile))) return readFolder(dir);
  await checkOutput(dir);
  return {
    head: { format: 1, id: newRunId(), createdAt: new Date().toISOString(), taskSets: [], arms: [] },
    results: [],
  };
}

/** Opens a results folder for its one writer, making it if need be. */
export async function openFolder(dir: string): Promise<Folder> {
  const fresh = await peekFolder(dir);
  await mkdir(dir, { recursive: true });
  if (!existsSync(join(dir, headFile))) {
    await writeFileAtomic(join(dir, headFile), JSON.stringify(fresh.head));
    await writeFile(join(dir, '.gitignore'), 'projects/\n.lock\n');
  }
  // The wait outlasts the lock of a process that was killed.
  const retries = { retries: 12, factor: 1, minTimeout: 1000 };
  const close = await lock(dir, { lockfilePath: join(dir, '.lock'), retries, onCompromised: () => {} }).catch(
    (cause) => {
      const hint = 'Wait for it to end, or name another folder with --out.';
      throw new SurefootError('usage', `Another evaluation is writing to ${dir}.`, { hint, cause });
    },
  );
  const { head, results } = await readFolder(dir);
  const line = (result: TaskResult): string => `${JSON.stringify(result)}\n`;
  await writeFileAtomic(join(dir, resultsFile), results.map(line).join(''));
  return {
    head,
    results,
    close,
    async add(result) {
      await appendFile(join(dir, resultsFile), line(result));
      results.push(result);
    },
    saveHead: () => writeFileAtomic(join(dir, headFile), `${JSON.stringify(head, null, 2)}\n`),
  };
}
