import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { SurefootError } from '../../core/error.js';

/** The lines that a compiler prints of itself, its installation's folder first: what is on PATH may be only a shim. */
export async function askCompiler(title: string, [program = '', ...args]: string[], hint: string): Promise<string[]> {
  const { execa } = await import('execa');
  const { stdout, failed } = await execa(program, args, { cwd: '/', reject: false, timeout: 20_000 });
  const lines = failed ? [''] : stdout.split('\n');
  if (isAbsolute(lines[0] ?? '') && existsSync(join(lines[0] ?? '', 'bin'))) return lines;
  throw new SurefootError('setup', `${title} was not found on the PATH.`, { hint });
}
