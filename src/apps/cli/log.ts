import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { messageOf, SurefootError } from '../../core/error.js';
import type { Cli } from './command.js';
import { readInput } from './input.js';

/** Unlike a requirement, a log may be long and hold stray bytes. An argument that names a file is that file. */
export async function readLog(cli: Cli, argument: string | undefined, file: string | undefined): Promise<string> {
  const hint = 'Give the log with --file PATH, or with --file - on standard input.';
  if ((argument === undefined) === (file === undefined)) throw new SurefootError('usage', 'Give one log.', { hint });
  const path = file ?? argument ?? '';
  if (file === undefined && !(await stat(resolve(cli.cwd, path)).catch(() => null))) {
    if (/\s/.test(path.trim())) return path;
    throw new SurefootError('usage', `"${path.slice(0, 200)}" is neither a file nor a log.`, { hint });
  }
  try {
    return new TextDecoder().decode(await readInput(cli, path, 16)).replaceAll('\0', '');
  } catch (cause) {
    throw new SurefootError('usage', `The log cannot be read. ${messageOf(cause)}`, {
      hint: 'Give a text file of at most 16 MiB, such as the end of the log.',
      cause,
    });
  }
}
