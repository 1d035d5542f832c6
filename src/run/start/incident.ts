import { stripVTControlCharacters } from 'node:util';
import { clip, fenced } from '../../agent/template.js';
import { SurefootError } from '../../core/error.js';
import type { RunResult } from '../../core/result.js';
import { maskSecrets } from '../../project/secrets.js';
import { execute } from '../execute.js';
import { hostOf, withStore } from '../host.js';
import { type ChangeOptions, changeJob } from './change.js';

const maxChars = 6000;
const maxLineChars = 400;
const linesBefore = 5;
const trouble = /error|exception|traceback|panic|fatal|critical|\bat .*:\d+|File ".*", line \d+|^\s+\S+:\d+/i;

/** Finds the cause of a failure from its log or stack trace, and mends it. `report.change.notes` has the root-cause note. */
export async function incident(log: string, options: ChangeOptions = {}): Promise<RunResult> {
  if (typeof log !== 'string' || log.trim() === '')
    throw new SurefootError('usage', 'The log is empty.', { hint: 'Give a log or a stack trace.' });
  const excerpt = excerptOf(log);
  const headline = excerpt.match(/\b[\w.]{0,60}(?:Error|Exception|panic)\b.*/g)?.at(-1) ?? 'the failure in this log';
  const request = `Fix ${headline}\n\nThe program failed in service, with this log:\n${fenced(excerpt, 'text')}`;
  const host = hostOf(options);
  return withStore(host, async (store) =>
    execute(await changeJob(request, options, store, host, { chain: 'incident', examples: false }), store, host),
  );
}

/** A long log is cut to its errors, each with what led up to it. Lines that differ only in numbers are kept once, the latest. */
export function excerptOf(log: string): string {
  const lines = maskSecrets(stripVTControlCharacters(log))
    .split(/\r?\n/)
    .flatMap(unpacked)
    .map((line) => line.slice(0, maxLineChars));
  const whole = lines.join('\n').trim();
  if (whole.length <= maxChars) return whole;
  const troubled = lines.map((line) => trouble.test(line));
  const near = lines.filter((_, at) => troubled.slice(Math.max(0, at - 2), at + linesBefore + 1).includes(true));
  const shapeOf = (line: string): string => (/^\s/.test(line) ? line : line.replace(/\d+/g, '0'));
  const latest = new Map(near.map((line, at) => [shapeOf(line), at]));
  return clip(near.filter((line, at) => latest.get(shapeOf(line)) === at).join('\n') || whole, maxChars);
}

/** A log of JSON records holds a whole stack trace on one line. */
function unpacked(line: string): string[] {
  return line.startsWith('{') && line.includes('\\n') ? line.replaceAll('\\"', '"').split('\\n') : [line];
}
