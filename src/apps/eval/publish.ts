import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import writeFileAtomic from 'write-file-atomic';
import type { Hash } from '../../core/hash.js';
import { checkOwnFile } from '../../core/paths.js';
import type { Store } from '../../journal/store.js';
import { renderHtml } from './html/index.js';
import type { EvalReport, TaskResult } from './results.js';

const columns = [
  ...['arm', 'task', 'tier', 'split', 'language', 'run', 'verdict', 'stop', 'solved', 'hidden.passed', 'hidden.total'],
  ...['calls', 'cachedCalls', 'promptTokens', 'completionTokens', 'costUsd', 'durationMs'],
];

/** The record of an evaluation. Its files are blobs, so that a team's go to S3 storage and a list of them is light. */
export interface Published extends Pick<EvalReport, 'id' | 'createdAt' | 'taskSets' | 'tasks' | 'complete'> {
  files: Record<'report.json' | 'results.csv' | 'report.html', Hash>;
}

const marks = {
  'report.json': /^\{\s+"id": "\w+",\s+"createdAt": "[^"]+",\s+"taskSets":/,
  'results.csv': /^\uFEFFarm,task,tier,split,language,run,verdict,/,
  'report.html': /^<!doctype html>.{0,500}<title>Evaluation \w+<\/title>/s,
};

/** Writes the report's files, and puts them in the store for the studio. */
export async function publish(report: EvalReport, dir: string, store: Store): Promise<void> {
  for (const [name, mark] of Object.entries(marks)) await checkOwnFile(join(dir, name), { flag: '--out', mark });
  await mkdir(dir, { recursive: true });
  const keep = async (name: string, text: string): Promise<Hash> => {
    await writeFileAtomic(join(dir, name), text);
    return store.blobs.put(text);
  };
  const files = {
    'report.json': await keep('report.json', `${JSON.stringify(report, null, 2)}\n`),
    'results.csv': await keep('results.csv', resultsCsv(report.results)),
    'report.html': await keep('report.html', renderHtml(report)),
  };
  const { id, createdAt, taskSets, tasks, complete } = report;
  await store.records.put('evaluation', id, { id, createdAt, taskSets, tasks, complete, files } satisfies Published);
}

/** A row for each result. An empty cell was not measured, and no text can be taken for a formula. */
export function resultsCsv(results: TaskResult[]): string {
  const scores = [...new Set(results.flatMap((result) => Object.keys(result.scores)))];
  const rows = results.map(({ hidden, ...result }) => {
    const cells: Record<string, unknown> = {
      ...result,
      'hidden.passed': hidden?.passed,
      'hidden.total': hidden?.total,
    };
    return [...columns.map((name) => cells[name]), ...scores.map((name) => result.scores[name])];
  });
  return stringify([[...columns, ...scores], ...rows], {
    bom: true,
    escape_formulas: true,
    cast: {
      boolean: (value) => (value ? '1' : '0'),
      number: (value) => ({ value: String(value), escape_formulas: false }),
    },
  });
}
