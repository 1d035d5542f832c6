import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { messageOf, SurefootError } from '../../../../core/error.js';
import type { WebSearch } from './client.js';
import type { WebResult } from './engines.js';

const line = z.object({
  query: z.string(),
  results: z.array(z.object({ title: z.string(), url: z.string(), text: z.string() })),
});

function readRecording(file: string): Map<string, WebResult[]> {
  const refusal = (problem: string): SurefootError =>
    new SurefootError('usage', `${file} is no recording of web results: ${problem}`, {
      hint: 'Name a file that --web-record wrote.',
    });
  const recorded = new Map<string, WebResult[]>();
  let at = 0;
  try {
    for (const text of readFileSync(file, 'utf8').split('\n')) {
      at++;
      if (text.trim() === '') continue;
      const { query, results } = line.parse(JSON.parse(text.trim()));
      if (!recorded.has(query)) recorded.set(query, results);
    }
  } catch (error) {
    throw refusal(at === 0 ? messageOf(error) : `line ${at} is not a query with its results.`);
  }
  return recorded;
}

/** Answers from the file alone. Nothing leaves the machine. */
export function replaying(file: string): WebSearch {
  const recorded = readRecording(file);
  return async (query) => {
    const results = recorded.get(query);
    if (!results) throw new SurefootError('usage', `${file} holds no results for "${query}".`);
    return results;
  };
}

/** Appends a JSON line for each new query. One that is in the file is answered from it, as a replay would answer it. */
export function recording(file: string, search: WebSearch): WebSearch {
  try {
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, '');
  } catch (cause) {
    const hint = 'Give --web-record a file that can be written.';
    throw new SurefootError('usage', `Web results cannot be recorded: ${messageOf(cause)}`, { hint, cause });
  }
  let recorded = readRecording(file);
  return async (query, signal) => {
    const known = recorded.get(query);
    if (known) return known;
    const results = await search(query, signal);
    // A run beside this one may have recorded the query meanwhile, and a replay would give its results.
    recorded = readRecording(file);
    if (!recorded.has(query)) {
      appendFileSync(file, `${JSON.stringify({ query, results })}\n`);
      recorded.set(query, results);
    }
    return recorded.get(query) ?? results;
  };
}
