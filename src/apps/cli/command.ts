import type { Readable, Writable } from 'node:stream';
import type { Command, OptionValues } from 'commander';

export type Output = Writable & { isTTY?: boolean; columns?: number; rows?: number };

/** The process as a command sees it. */
export interface Cli {
  stdin: Readable & { isTTY?: boolean };
  stdout: Output;
  stderr: Output;
  env: NodeJS.ProcessEnv;
  cwd: string;
  /** Makes Ctrl-C and SIGTERM abort the signal that is returned, instead of ending the process. */
  catchInterrupts(): AbortSignal;
}

export const exitCodes = { ok: 0, failed: 1, usage: 2, stopped: 3 } as const;

export interface Outcome {
  /** Printed with `--json`. Null from a server, which printed its object when it began to listen. */
  json: object | null;
  /** Printed without it. */
  text: string;
  /** Printed on stderr either way. */
  problem?: string;
  exit?: number;
}

/** `run` imports what it needs when it is called, so that `--help` loads next to nothing. */
export interface Subcommand<Flags = OptionValues> {
  name: string;
  /** It needs no chain and no settings, so the papers are not loaded for it. */
  readsJournalOnly?: boolean;
  define(command: Command): void;
  run(cli: Cli, args: string[], flags: Flags): Promise<Outcome>;
}
