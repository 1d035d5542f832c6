import { messageOf, SurefootError } from '../../core/error.js';
import { decodeText } from '../../core/text.js';
import type { Cli } from './command.js';
import { readInput } from './input.js';

export async function readRequirement(
  cli: Cli,
  argument: string | undefined,
  file: string | undefined,
): Promise<string> {
  const hint = 'Give the requirement in quotes, or with --file PATH, or with --file - on standard input.';
  if (argument !== undefined && file !== undefined) {
    throw new SurefootError('usage', 'The requirement was given both as an argument and as a file.', { hint });
  }
  const text = file === undefined ? (argument ?? '') : await readText(cli, file);
  if (text.trim() === '') throw new SurefootError('usage', 'The requirement is empty.', { hint });
  return text;
}

async function readText(cli: Cli, file: string): Promise<string> {
  if (file === '-' && cli.stdin.isTTY) cli.stderr.write('Type the requirement, then press Ctrl-D.\n');
  try {
    return decodeText(await readInput(cli, file, 1));
  } catch (cause) {
    const name = file === '-' ? 'standard input' : file;
    throw new SurefootError('usage', `The requirement cannot be read from ${name}. ${messageOf(cause)}`, {
      hint: 'Give a UTF-8 text file of at most 1 MiB.',
      cause,
    });
  }
}
