import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import type { Cli } from './command.js';

/** A file, or standard input for `-`. Reading ends at the limit, since a pipe may not. */
export async function readInput(cli: Cli, file: string, mostMiB: number): Promise<Buffer> {
  const source: Readable = file === '-' ? cli.stdin : createReadStream(resolve(cli.cwd, file));
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > mostMiB * 2 ** 20) throw new Error(`It is larger than ${mostMiB} MiB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
