import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { messageOf, SurefootError } from '../../core/error.js';
import { isForeign } from './files.js';

interface FoundProject {
  dir: string;
  /** Null if the folder does not say what was asked for. */
  requirement: string | null;
}

/** Each folder is one project, or holds many, as ChatDev's WareHouse does. With `requirement`, each is one project. */
export async function findProjects(folders: string[], requirement?: string): Promise<FoundProject[]> {
  const found = new Map<string, string | null>();
  for (const folder of folders) {
    const entries = await readdir(folder, { withFileTypes: true }).catch((cause: unknown) => {
      throw new SurefootError('usage', `The folder ${folder} cannot be read: ${messageOf(cause)}`, {
        hint: 'Give the folder of a generated project, or a folder of such folders.',
        cause,
      });
    });
    const own = requirement ?? (await taskIn(folder));
    const inner: FoundProject[] = [];
    for (const entry of own === null ? entries : []) {
      const dir = join(folder, entry.name);
      if (entry.isDirectory() && !isForeign(entry.name)) inner.push({ dir, requirement: await taskIn(dir) });
    }
    const projects = inner.some((each) => each.requirement !== null) ? inner : [{ dir: folder, requirement: own }];
    for (const project of projects) found.set(project.dir, project.requirement);
  }
  if ([...found.values()].every((text) => text === null)) {
    throw new SurefootError('usage', 'No folder says what its program was asked to do.', {
      hint: 'Put the task in a file <name>.prompt in each project, or give it with --requirement or --file.',
    });
  }
  return Array.from(found, ([dir, text]) => ({ dir, requirement: text }));
}

/** ChatDev keeps the task in `<name>.prompt`, in a folder whose name starts with <name>; GPT-Engineer in `prompt`. */
async function taskIn(dir: string): Promise<string | null> {
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => []);
  const names = entries.filter((entry) => entry.isFile() && /(?:^|\.)prompt$/.test(entry.name)).map(({ name }) => name);
  const name = names.find((each) => basename(dir).startsWith(basename(each, '.prompt'))) ?? names[0];
  return (name && (await readFile(join(dir, name), 'utf8')).trim()) || null;
}
