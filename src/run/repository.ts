import { realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { SurefootError } from '../core/error.js';
import type { Target } from '../core/task.js';
import type { BaseFile } from '../project/base.js';
import { workTreeOf } from '../project/git.js';
import { loadSettings, type Settings, type SettingsInput } from '../settings/settings.js';
import { languageFor, languageOfPath } from '../toolchains/index.js';
import type { Host } from './host.js';

/** The folder that was named, or else the work tree around the working folder, as a real path. */
export async function projectFolder(given: string | undefined, cwd: string): Promise<string> {
  const dir = resolve(cwd, given ?? '.');
  if (!(await stat(dir).catch(() => null))?.isDirectory())
    throw new SurefootError('usage', `${dir} is not a folder.`, { hint: "Name the project's folder with --repo." });
  return realpath(given === undefined ? ((await workTreeOf(dir))?.top ?? dir) : dir);
}

/** The chain and the language in a settings file are meant for `build`, so here only the caller can name them. */
export async function settingsFor(chain: string, given: SettingsInput = {}, host: Host): Promise<Settings> {
  const settings = await loadSettings({ ...given, chain: given.chain ?? chain }, host);
  return { ...settings, language: given.language };
}

const command = /\b(?:python3?|node|tsx) (?:\.\/)?([\w./-]{1,200})/g;

/** The project's main language, and the file that it starts at, which a library does not have. */
export function targetOf(all: BaseFile[], request: string, stated: string | undefined): Target {
  const files = new Set(all.filter(({ hidden }) => !hidden).map(({ path }) => path));
  const counts = new Map<string, number>();
  for (const path of files) {
    const name = languageOfPath(path)?.name;
    // Pages and styles accompany a program in another language more often than they are the program.
    if (name) counts.set(name, (counts.get(name) ?? 0) + (name === 'web' ? 0.1 : 1));
  }
  const started = [...request.matchAll(command)].map(([, path = '']) => path).find((path) => files.has(path));
  const [commonest = 'text'] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const language = languageFor(stated ?? languageOfPath(started ?? '')?.name ?? commonest);
  return { language: language.name, entry: started ?? language.entry, kind: 'command' };
}
