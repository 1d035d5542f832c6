import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hashValue } from '../../core/hash.js';

interface Memo {
  known: boolean;
  /** What was kept with it. */
  note: string;
  keep(note?: string): Promise<void>;
}

/** Whether a hook last dealt with this very state of a repository. It is a cache: losing it costs one more check. */
export async function memo(home: string, subject: string[], state: unknown): Promise<Memo> {
  const path = join(home, 'cache', 'hooks', hashValue(subject));
  const hash = hashValue(state);
  const kept = await readFile(path, 'utf8').catch(() => '');
  const known = kept.startsWith(hash);
  return {
    known,
    note: known ? kept.slice(hash.length) : '',
    async keep(note = '') {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, hash + note);
    },
  };
}
