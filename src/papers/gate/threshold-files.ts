import { readFile, stat, writeFile } from 'node:fs/promises';
import { messageOf, SurefootError } from '../../core/error.js';
import { type Profile, parseProfiles } from './profile.js';

const largestFile = 64 * 1024 * 1024;

export async function readProfiles(path: string): Promise<Profile[]> {
  const read = async (): Promise<string> => {
    if ((await stat(path)).size > largestFile) throw new Error('it is larger than 64 MB');
    return new TextDecoder().decode(await readFile(path));
  };
  const text = await read().catch((cause: unknown) => {
    const hint = 'Name a file that "surefoot calibrate --export" wrote.';
    throw new SurefootError('usage', `${path} cannot be read: ${messageOf(cause)}.`, { hint, cause });
  });
  return parseProfiles(text, path);
}

/** One profile a line. It replaces an earlier export, and no other file. */
export async function writeProfiles(path: string, profiles: Profile[]): Promise<void> {
  const flag = await readProfiles(path).then(
    () => 'w',
    () => 'wx',
  );
  const text = `[\n${profiles.map((profile) => JSON.stringify(profile)).join(',\n')}\n]\n`;
  await writeFile(path, text, { flag }).catch((cause: unknown) => {
    const hint = 'Name a new file in a folder that exists, or an earlier export.';
    throw new SurefootError('usage', `${path} cannot be written: ${messageOf(cause)}.`, { hint, cause });
  });
}
