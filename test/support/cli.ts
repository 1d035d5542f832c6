import { Readable, Writable } from 'node:stream';
import type { Cli, Output } from '../../src/apps/cli/command.js';
import { main } from '../../src/apps/cli/main.js';

export type Capture = Output & { text: string };

export function capture(isTTY = false): Capture {
  const stream: Capture = Object.assign(
    new Writable({
      write(chunk, _encoding, done) {
        stream.text += chunk;
        done();
      },
    }),
    { text: '', isTTY, columns: 80, rows: 24 },
  );
  return stream;
}

export interface CliSetup extends Pick<Cli, 'cwd' | 'env'> {
  stdin?: string | Buffer;
  /** Standard input and stderr are a terminal. */
  terminal?: boolean;
  signal?: AbortSignal;
}

/** Runs a command line in this process. */
export async function runCli(
  args: string[],
  { cwd, env, stdin = '', terminal = false, signal = new AbortController().signal }: CliSetup,
): Promise<{ code: number; stdout: string; stderr: string }> {
  const [stdout, stderr] = [capture(), capture(terminal)];
  const input = Object.assign(Readable.from([Buffer.from(stdin)]), { isTTY: terminal });
  const code = await main(args, { stdin: input, stdout, stderr, cwd, env, catchInterrupts: () => signal });
  return { code, stdout: stdout.text, stderr: stderr.text };
}
