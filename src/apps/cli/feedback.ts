import { on } from 'node:events';
import { createInterface } from 'node:readline';
import type { ReadStream } from 'node:tty';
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

/** Waits for one key. Enter gives the empty answer; Ctrl-C, or the end of input, gives null. */
export async function readChoice(
  { stdin, stderr }: Cli,
  choices: string[],
  signal: AbortSignal,
): Promise<string | null> {
  stderr.write(`Press ${choices.join(' or ')}, or Enter to leave it open. `);
  const terminal: Partial<Pick<ReadStream, 'setRawMode'>> = stdin as ReadStream;
  terminal.setRawMode?.(true);
  try {
    for await (const [chunk] of on(stdin.resume(), 'data', { signal, close: ['end'] })) {
      const key = [...String(chunk)].find((one) => choices.includes(one) || '\r\n\x03\x04'.includes(one));
      if (key) return '\x03\x04'.includes(key) ? null : key.trim();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    terminal.setRawMode?.(false);
    stdin.pause();
    stderr.write('\n');
  }
  return null;
}
