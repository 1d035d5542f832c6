import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hashValue } from '../../core/hash.js';

interface Memo {
  known: boolean;
  keep(): Promise<void>;
}

/** Whether a hook last dealt with this very state of a repository. It is a cache: losing it costs one more check. */
export async function memo(home: string, subject: string[], state: unknown): Promise<Memo> {
  const path = join(home, 'cache', 'hooks', hashValue(subject));
  return {
    known: (await readFile(path, 'utf8').catch(() => '')) === hashValue(state),
    async keep() {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, hashValue(state));
    },
  };
}
