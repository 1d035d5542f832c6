import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import type { Store } from '../store/store.js';
import { replaceFile } from './folder.js';
import { renderHtml } from './html/index.js';
import type { EvalReport, TaskResult } from './results.js';

const columns = [
  ...['arm', 'task', 'tier', 'split', 'language', 'run', 'verdict', 'stop', 'solved', 'hidden.passed', 'hidden.total'],
  ...['calls', 'cachedCalls', 'promptTokens', 'completionTokens', 'costUsd', 'durationMs'],
];

/** Writes the report's files, and puts it in the store for the studio. */
export async function publish(report: EvalReport, dir: string, store: Store): Promise<void> {
  await mkdir(dir, { recursive: true });
  await replaceFile(join(dir, 'report.json'), `${JSON.stringify(report, null, 2)}\n`);
  await replaceFile(join(dir, 'results.csv'), resultsCsv(report.results));
  await replaceFile(join(dir, 'report.html'), renderHtml(report));
  await store.records.put('evaluation', report.id, report);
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
