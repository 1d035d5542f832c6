import { createInterface } from 'node:readline';
import type { Cli } from '../command.js';

export interface Prompt {
  /** One message, of any number of lines. Null once the person leaves. */
  read(signal: AbortSignal): Promise<string | null>;
  close(): void;
}

/** Pasted lines arrive closer together than this; typed ones do not. */
const pasteGapMs = 80;
const goesOn = (line: string): boolean => line.endsWith('\\');
const joined = (lines: string[]): string =>
  lines
    .map((line) => line.replace(/\\$/, ''))
    .join('\n')
    .trim();

export function openPrompt(cli: Cli): Prompt {
  return 'setRawMode' in cli.stdin && cli.stdin.isTTY && cli.stderr.isTTY ? typed(cli) : piped(cli);
}

/** The terminal is in raw mode only while it is read, so that Ctrl-C during a turn stays a signal. */
function typed({ stdin, stderr }: Cli): Prompt {
  let history: string[] = [];
  return {
    close() {},
    read: (signal) =>
      new Promise((resolve) => {
        const reader = createInterface({ input: stdin, output: stderr, terminal: true, prompt: '> ', history, signal });
        let [lines, sent] = [[] as string[], false];
        let ending: NodeJS.Timeout | undefined;
        reader.on('history', (all) => {
          history = all;
        });
        reader.on('line', (line) => {
          lines.push(line);
          clearTimeout(ending);
          reader.setPrompt('  ');
          ending = setTimeout(() => {
            // The last line of a paste is still open, and waits for Enter.
            sent = !goesOn(line) && reader.line === '';
            if (sent) reader.close();
            else reader.prompt(true);
          }, pasteGapMs);
        });
        reader.on('SIGINT', () => {
          if (lines.length === 0 && reader.line === '') return reader.close();
          lines = [];
          reader.write('', { ctrl: true, name: 'e' });
          reader.write('', { ctrl: true, name: 'u' });
          reader.setPrompt('> ');
          reader.prompt();
        });
        reader.once('close', () => {
          clearTimeout(ending);
          if (!sent) stderr.write('\n');
          resolve(sent ? joined(lines) : null);
        });
        reader.prompt();
      }),
  };
}

function piped({ stdin }: Cli): Prompt {
  const reader = createInterface({ input: stdin, terminal: false, crlfDelay: Number.POSITIVE_INFINITY });
  const source = reader[Symbol.asyncIterator]();
  const close = (): void => reader.close();
  return {
    close,
    async read(signal) {
      const lines: string[] = [];
      signal.addEventListener('abort', close);
      for (let next = await source.next(); !next.done; next = await source.next()) {
        lines.push(next.value);
        if (!goesOn(next.value)) break;
      }
      signal.removeEventListener('abort', close);
      return lines.length > 0 && !signal.aborted ? joined(lines) : null;
    },
  };
}
