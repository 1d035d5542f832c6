import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

/** What a box must read in order to use a virtual environment: that, and the Python that it was made from. */
export function foldersOf(venv: string): string[] {
  const python = join(venv, 'bin/python3');
  const [, prefix, version] = /^(.+)\/bin\/(python3\.\d+)$/.exec(realpathSync(python)) ?? [];
  const installation = prefix && existsSync(join(prefix, 'lib', version ?? '', 'os.py')) ? [prefix] : [];
  // uv reaches an installation through a link that is named after its minor version.
  const linked = /^home = (.+)\/bin$/m.exec(readFileSync(join(venv, 'pyvenv.cfg'), 'utf8'))?.[1];
  if (linked && existsSync(linked) && realpathSync(linked) === installation[0]) installation.push(linked);
  return [venv, ...installation];
}
