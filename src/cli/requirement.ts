import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { messageOf, SurefootError } from '../core/error.js';
import type { Cli } from './command.js';

const maxBytes = 1024 * 1024;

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
    const source: Readable = file === '-' ? cli.stdin : createReadStream(resolve(cli.cwd, file));
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of source) {
      size += chunk.length;
      if (size > maxBytes) throw new Error('it is larger than 1 MiB');
      chunks.push(chunk);
    }
    const text = new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
    if (text.includes('\0')) throw new Error('it is not UTF-8 text');
    return text;
  } catch (cause) {
    const name = file === '-' ? 'standard input' : file;
    throw new SurefootError('usage', `The requirement cannot be read from ${name}: ${messageOf(cause)}.`, {
      hint: 'Give a UTF-8 text file of at most 1 MiB.',
      cause,
    });
  }
}
