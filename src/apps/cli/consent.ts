import { createInterface } from 'node:readline/promises';
import type { Cli } from './command.js';
import { oneLine } from './view/style.js';

export async function askConsent(cli: Cli, packages: string[], signal: AbortSignal): Promise<boolean> {
  // Not in raw mode, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: cli.stdin, output: cli.stderr, terminal: false });
  const closed = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
  const question =
    `\nThe program needs third-party packages: ${oneLine(packages.join(', '))}\n` +
    'They go into an environment of their own, and no install script is run.\n' +
    'Install them? [y/N] ';
  try {
    return /^y(es)?$/i.test((await Promise.race([lines.question(question, { signal }), closed])).trim());
  } catch (error) {
    // An interrupt is no answer: the resumed run asks again.
    throw signal.aborted ? signal.reason : error;
  } finally {
    lines.close();
  }
}
