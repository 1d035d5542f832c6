import { readFile, stat, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { messageOf, SurefootError } from './error.js';

/** No shell has expanded the `~` in a form, a tool call, a settings file or `--out=~/app`. */
export function withHome(path: string, env: NodeJS.ProcessEnv = process.env): string {
  return /^~(\/|$)/.test(path) ? join(env.HOME ?? homedir(), path.slice(1)) : path;
}

/** A kind of file that a command writes where the user says. */
export interface OwnFile {
  flag: string;
  /** Matches the start of an earlier file of this kind. */
  mark: RegExp;
}

/** Refuses a path that holds anything but an empty file or an earlier one of this kind. True if something is there. */
export async function checkOwnFile(path: string, { flag, mark }: OwnFile): Promise<boolean> {
  const entry = await stat(path).catch(() => null);
  // A device or a pipe, such as /dev/stdout, holds nothing that could be lost.
  const holds = entry?.isFile() && entry.size > 0 && !mark.test(await readFile(path, 'utf8').catch(() => ''));
  if (!holds && !entry?.isDirectory()) return entry !== null;
  const what = holds ? `a file that ${flag} did not write` : 'a folder';
  throw new SurefootError('usage', `${path} is ${what}, so it was left as it is.`, {
    hint: `Give ${flag} another name.`,
  });
}

export async function writeOwnFile(path: string, text: string, kind: OwnFile): Promise<void> {
  // With `wx`, a link that leads nowhere is not followed.
  const flag = (await checkOwnFile(path, kind)) ? 'w' : 'wx';
  await writeFile(path, text, { flag }).catch((cause: unknown) => {
    const hint = `Give ${kind.flag} a new file in a folder that exists.`;
    throw new SurefootError('usage', `${path} cannot be written: ${messageOf(cause)}.`, { hint, cause });
  });
}
