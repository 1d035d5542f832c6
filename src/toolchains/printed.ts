import { stripVTControlCharacters } from 'node:util';
import type { Exit } from '../sandbox/sandbox.js';

const [lineHead, lineTail] = [200, 100];

/** Clears text of what differs between two runs of the same code, so that equal replies give equal prompts. */
export function steady(text: string, folders: string[]): string {
  let result = stripVTControlCharacters(text).replaceAll('\0', '');
  for (const folder of folders) {
    result = result.replaceAll(`file://${folder}/`, '').replaceAll(`${folder}/`, '');
    result = result.replace(new RegExp(`(?<![\\w/])${folder.replace(/[^\w/]/g, '\\$&')}(?![\\w/.-])`, 'g'), '.');
  }
  return result.replace(/\bat 0x[0-9a-f]{6,}/gi, 'at 0x…').replace(/\/tmp\/tmp[\w-]{6,}/g, '<temporary>');
}

/** For what tools and interpreters print, where a time or a port is never the point. */
export function withoutNoise(text: string): string {
  return text
    .replace(/ (?:in \d+\.\d+ ?m?s|\(\d+(?:\.\d+)? ?m?s\))/g, '')
    .replace(/^.{0,8}duration_ms\b.*\n?/gm, '')
    .replace(/\[\d{2}\/\w{3}\/\d{4} [\d:]{8}\] |\[?\d{4}-\d\d-\d\d[ T][\d:]{8}[,.]\d+Z?\]? (?=[A-Z])/g, '')
    .replace(/\b(localhost|127\.0\.0\.1):\d{5}\b/g, '$1')
    .replace(/(\('127\.0\.0\.1'), \d+\)| port \d+ after \d+ ms/g, (_whole, host?: string) => (host ? `${host})` : ''))
    .replace(/\(node:\d+\) /g, '');
}

/** `limit` lines from the start and the end, and a few between that a failed comparison marks as differing. Each is of bounded length. */
export function clip(text: string, limit = 12): string {
  const lines = text.trimEnd().split('\n');
  const half = limit / 2;
  const differing = lines.slice(half, -half).filter((line) => /^(?:E +)?[-+] /.test(line));
  const middle = differing.length > 0 ? ['[…]', ...differing.slice(0, half), '[…]'] : ['[…]'];
  const kept = lines.length > limit + 1 ? [...lines.slice(0, half), ...middle, ...lines.slice(-half)] : lines;
  // A message that quotes a program's whole output has the latest of it at the end.
  const shortened = (line: string): string => `${line.slice(0, lineHead)} […] ${line.slice(-lineTail)}`;
  return kept.map((line) => (line.length > lineHead + lineTail ? shortened(line) : line)).join('\n');
}

/** A traceback without the frames of the interpreter and of libraries. Paths must be relative already. */
export function trimTraceback(stderr: string): string {
  const kept: string[] = [];
  let inForeignFrame = false;
  for (const line of withoutNoise(stderr.slice(-20_000)).split('\n')) {
    if (/^ {2}File "/.test(line)) inForeignFrame = /^ {2}File "(?:\/|<frozen)/.test(line);
    else if (!line.startsWith('    ')) inForeignFrame = false;
    const noise = /^\s+at (?:.*[( ])?(?:node:|\/|file:)|^[\s~^]*$|^Node\.js v|^node:internal/.test(line.slice(0, 300));
    if (!inForeignFrame && !noise) kept.push(line);
  }
  return clip(kept.join('\n'), 14);
}

export const limits: Record<NonNullable<Exit['limit']>, { errorType: string; detail: string }> = {
  time: { errorType: 'timeout', detail: 'It did not finish within the time limit.' },
  memory: { errorType: 'memory-limit', detail: 'It was ended for using too much memory.' },
  processes: { errorType: 'process-limit', detail: 'It was ended for starting too many processes.' },
  output: { errorType: 'output-limit', detail: 'It was ended for printing without end.' },
  disk: { errorType: 'disk-limit', detail: 'It was ended for writing too much to disk.' },
};

/** The tool that the shell could not find, if that is what happened. */
export function missingTool({ stderr }: Exit): string | undefined {
  return /^bash: (?:line \d+: )?(\S+): command not found$/m.exec(stderr)?.[1];
}

/** The shell reports a signal as 128 plus its number: these are ILL, ABRT, BUS, FPE, KILL and SEGV. */
export function wasKilled({ code, limit }: Exit): boolean {
  return limit === null && (code === null || [132, 134, 135, 136, 137, 139].includes(code));
}

/** Keeps a detail short enough for a prompt. */
export function brief(text: string, limit = 600): string {
  const trimmed = text.trim();
  return trimmed.length <= limit ? trimmed : `${trimmed.slice(0, limit)}…`;
}
