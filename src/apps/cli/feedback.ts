import { createInterface } from 'node:readline';
import type { Cli } from './command.js';

/** Pasted lines arrive closer together than this; typed ones do not. */
const pasteGapMs = 80;

/** Reads one piece of feedback, of any number of lines, up to an empty line that was typed. Null if input ends first with none. */
export function readFeedback(cli: Cli, signal: AbortSignal): Promise<string | null> {
  cli.stderr.write('Press Enter to approve, or write feedback and end it with an empty line.\n> ');
  // Not in raw mode, so that Ctrl-C stays a signal.
  const reader = createInterface({ input: cli.stdin, terminal: false, signal });
  const lines: string[] = [];
  let ending: NodeJS.Timeout | undefined;
  reader.on('line', (line) => {
    clearTimeout(ending);
    lines.push(line);
    if (line.trim() === '') ending = setTimeout(() => reader.close(), pasteGapMs);
  });
  return new Promise((resolve) => {
    reader.once('close', () => resolve(signal.aborted || lines.length === 0 ? null : lines.join('\n').trim()));
  });
}
