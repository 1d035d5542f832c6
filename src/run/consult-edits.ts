import { existsSync, lstatSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { isError, messageOf, SurefootError } from '../core/error.js';
import type { Snapshot, Workspace } from '../core/snapshot.js';
import { plainListing } from '../project/pin.js';
import { isSecretFile } from '../project/secrets.js';

/** What editors and trial runs leave in a folder. */
const litter = /(^|\/)(\.git|\.?venv|node_modules|__pycache__|\.\w+_cache|\.idea|\.DS_Store)(\/|$)|(\.sw[op]|~)$/;

/**
 * The snapshot that was checked out to `dir`, with what a person has done to it there. An existing project takes in
 * neither what its own rules ignore nor files for secrets, which are named in `leftOut`.
 */
export async function readHandEdits(
  dir: string,
  shown: Snapshot,
  workspace: Workspace,
): Promise<{ snapshot: Snapshot; leftOut: string[] }> {
  const { base } = workspace;
  const known = await (base ? base.files(shown) : workspace.read(shown));
  const listed = await (base ? plainListing(dir) : pathsIn(dir));
  const found = listed.filter((path) => !litter.test(path));
  const leftOut = base ? found.filter(isSecretFile) : [];
  const changes = new Map<string, Uint8Array | null>();
  for (const path of new Set([...known.keys(), ...found])) {
    const file = join(dir, path);
    if (leftOut.includes(path)) continue;
    if (existsSync(file) && lstatSync(file).isFile()) changes.set(path, await readFile(file));
    else if (known.has(path)) changes.set(path, null);
  }
  try {
    return { snapshot: await workspace.write(shown, changes), leftOut };
  } catch (error) {
    if (!isError(error, 'usage')) throw error;
    throw new SurefootError('paused', messageOf(error), { hint: `Rename or remove it in ${dir}, and answer again.` });
  }
}

async function pathsIn(dir: string): Promise<string[]> {
  const entries = await readdir(dir, { recursive: true, withFileTypes: true });
  return entries.map((entry) => relative(dir, join(entry.parentPath, entry.name)));
}
