import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { SurefootError } from '../../core/error.js';
import { checkPath } from '../../project/paths.js';

const mostFiles = 5000;
const mostBytes = 64 * 1024 * 1024;

/** Hidden files, installed packages and caches are not what a tool wrote. */
export const isForeign = (name: string): boolean => /^(?:\..*|node_modules|__pycache__|venv|site-packages)$/.test(name);

/** A generated project's files, by relative path. Links are left out, since they may point anywhere. */
export async function readFolder(dir: string): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  let bytes = 0;
  async function walk(prefix: string): Promise<void> {
    for (const entry of await readdir(join(dir, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      const checked = checkPath(path);
      if (isForeign(entry.name) || !('path' in checked) || checked.path !== path) continue;
      if (entry.isDirectory()) await walk(`${path}/`);
      if (!entry.isFile()) continue;
      bytes += (await stat(join(dir, path))).size;
      if (bytes > mostBytes || files.size === mostFiles) {
        throw new SurefootError('usage', `${dir} holds more than ${mostFiles} files or ${mostBytes / 2 ** 20} MiB.`, {
          hint: 'Score a copy that has only the program and what it loads.',
        });
      }
      files.set(path, await readFile(join(dir, path)));
    }
  }
  await walk('');
  return files;
}
