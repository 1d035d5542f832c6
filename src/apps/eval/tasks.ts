import { extname } from 'node:path';
import { z } from 'zod';
import { messageOf, SurefootError } from '../../core/error.js';
import { type Hash, hashValue } from '../../core/hash.js';
import { strict } from '../../core/schema.js';
import { readTextFile } from '../../core/text.js';
import { checkPath } from '../../project/paths.js';
import { languageFor, languages } from '../../toolchains/index.js';
import { csvRows, type Row } from './srdd.js';

const largestFile = 64 * 1024 * 1024;
const judgedLanguages = languages.filter(({ interpreted }) => interpreted).map(({ name }) => name);

const label = z.string().trim().min(1).max(200);
const files = z
  .record(z.string(), z.string())
  .refine((given) => Object.keys(given).every((path) => 'path' in checkPath(path)), 'Use relative paths without "..".');

// Strict, because a misspelt expectation would be a check that cannot fail.
const step = strict({
  args: z.array(z.string().refine((arg) => !arg.includes('\0'), 'An argument cannot hold a NUL.')).default([]),
  stdin: z.string().default(''),
  /** Compared without trailing white space, as `expectFiles` are. `stdoutJson` is compared by value. */
  stdout: z.string().optional(),
  stdoutJson: z.json().optional(),
  exit: z.int().min(0).max(255).default(0),
});
const check = strict({
  name: z.string().default(''),
  files: files.default({}),
  steps: z.array(step).min(1),
  expectFiles: files.default({}),
});
const task = strict({
  id: label,
  tier: label.default('all'),
  split: label.optional(),
  language: label.transform((name) => languageFor(name).name).optional(),
  requirement: z.string().refine((text) => text.trim() !== '', 'It is empty.'),
  /** The project that the run is to change: the text of each file, by path. */
  base: files.optional(),
  checks: z.array(check).default([]),
}).refine(({ checks, language }) => checks.length === 0 || judgedLanguages.includes(language ?? ''), {
  path: ['language'],
  error: `A task with checks needs one of ${judgedLanguages.join(', ')}.`,
});

export type HiddenCheck = z.infer<typeof check>;
export type EvalTask = z.infer<typeof task> & { hash: Hash };

/** Reads task sets: JSON Lines, or a CSV file with SRDD's columns. */
export async function readTasks(paths: string[]): Promise<EvalTask[]> {
  const tasks = new Map<string, EvalTask>();
  for (const path of paths) {
    try {
      const text = readTextFile(path, largestFile);
      const rows = /^\.[ct]sv$/i.test(extname(path)) ? csvRows(text) : jsonRows(text);
      if (rows.length === 0) throw new Error('It holds no task.');
      for (const row of rows) {
        const next = toTask(row);
        if (tasks.has(next.id)) throw new Error(`Line ${row.line}: the id "${next.id}" is already taken.`);
        tasks.set(next.id, next);
      }
    } catch (cause) {
      const hint = 'docs/evaluation.md describes the formats. From a spreadsheet, save as "CSV UTF-8".';
      throw new SurefootError('usage', `The task set ${path} cannot be used. ${messageOf(cause)}`, { hint, cause });
    }
  }
  return [...tasks.values()];
}

function jsonRows(text: string): Row[] {
  return text.split('\n').flatMap((line, index) => {
    try {
      return line.trim() === '' ? [] : [{ line: index + 1, value: JSON.parse(line) }];
    } catch (error) {
      throw new Error(`Line ${index + 1} is not JSON: ${messageOf(error)}.`);
    }
  });
}

function toTask({ line, value }: Row): EvalTask {
  const parsed = task.safeParse(value);
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
    throw new Error(`Line ${line}${path.length > 0 ? `, ${z.core.toDotPath(path)}` : ''}: ${message}`);
  }
  const { tier: _tier, split: _split, ...content } = parsed.data;
  return { ...parsed.data, hash: hashValue(content).slice(0, 16) };
}
