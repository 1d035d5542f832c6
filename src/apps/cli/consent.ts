import { createInterface } from 'node:readline/promises';
import type { Cli } from './command.js';
import { oneLine } from './view/style.js';

export async function askConsent(cli: Cli, packages: string[], signal: AbortSignal): Promise<boolean> {
  const question =
    `\nThe program needs third-party packages: ${oneLine(packages.join(', '))}\n` +
    'They go into an environment of their own, and no install script is run.\n' +
    'Install them? [y/N] ';
  return isYes((await askLine(cli, question, signal)) ?? '');
}

export async function askToAttach(cli: Cli, paths: string[], signal: AbortSignal): Promise<boolean> {
  const question = `The request names ${oneLine(paths.join(', '))}, here in this folder. Send it to the model? [y/N] `;
  return isYes((await askLine(cli, question, signal)) ?? '');
}

export const isYes = (answer: string): boolean => /^y(es)?$/i.test(answer.trim());

/** Null if the input ended first. */
export async function askLine(cli: Cli, question: string, signal?: AbortSignal): Promise<string | null> {
  // Not in raw mode, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: cli.stdin, output: cli.stderr, terminal: false });
  const closed = new Promise<null>((resolve) => lines.once('close', () => resolve(null)));
  try {
    return await Promise.race([lines.question(question, { signal }), closed]);
  } catch (error) {
    // An interrupt is no answer: the resumed run asks again.
    throw signal?.aborted ? signal.reason : error;
  } finally {
    lines.close();
  }
}
