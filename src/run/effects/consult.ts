import { existsSync, lstatSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { Effects } from '../../core/effects.js';
import { isError, messageOf, SurefootError } from '../../core/error.js';
import { hashValue } from '../../core/hash.js';
import type { Snapshot, Workspace } from '../../core/snapshot.js';
import { plainListing } from '../../project/pin.js';
import { isSecretFile } from '../../project/secret-files.js';
import type { Recorder } from './recorder.js';

/**
 * The effect that hears a person. The run stops with the question, and `resume` brings the answer:
 * that one way serves a terminal, the studio and a restart alike. `folder` is where they can edit the files.
 */
export function createConsult(
  recorder: Recorder,
  workspace: Workspace,
  folder: string | undefined,
  given?: string,
  attended = false,
): Pick<Effects, 'consult' | 'question'> {
  let feedback = given;
  const hear = async (
    key: string,
    question: string,
    snapshot: Snapshot,
    dir?: string,
    choices?: string[],
  ): ReturnType<Effects['consult']> => {
    const request = hashValue({ key, snapshot });
    const earlier = recorder.recorded('consult', request);
    if (earlier) return earlier.result;

    const asked = { type: 'consult.asked', key, question, dir } as const;
    const waiting = recorder.has(asked);
    if (dir && !waiting) await rm(dir, { recursive: true, force: true });
    if (dir && !existsSync(dir)) {
      await mkdir(dir, { recursive: true });
      await workspace.checkout(snapshot, dir);
    }
    if (!waiting || feedback === undefined) {
      await recorder.emit(asked);
      const editing = dir
        ? `Changes that you make in ${dir} are kept. `
        : folder
          ? ''
          : 'Files cannot be edited by hand on a worker. ';
      throw new SurefootError('paused', question, {
        hint: choices
          ? `Resume with --feedback and ${choices.join(' or ')}, or with --approve to leave it open.`
          : `${editing}Resume with --approve, or with --feedback and your words.`,
        choices,
      });
    }

    const edited = dir ? await readHandEdits(dir, snapshot, workspace) : { snapshot, leftOut: [] };
    for (const path of edited.leftOut)
      await recorder.emit({ type: 'notice', key, message: `${path} is a file for secrets, so it is left out.` });
    const result = { feedback: feedback.trim(), snapshot: edited.snapshot };
    feedback = undefined;
    await recorder.emit({ type: 'consult', key, request, result, ms: 0 });
    if (dir) await rm(dir, { recursive: true, force: true });
    return result;
  };
  return {
    consult: (key, question, snapshot) => hear(key, question, snapshot, folder),
    async question(key, question, choices) {
      // Whoever resumes a run that waits for an answer attends it.
      const heard = attended || recorder.has({ type: 'consult.asked', key, question });
      return heard ? (await hear(key, question, {}, undefined, choices)).feedback : null;
    },
  };
}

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
  const existing = (await workspace.files({})).size > 0;
  const known = await workspace.files(shown);
  const listed = await (existing ? plainListing(dir) : pathsIn(dir));
  const found = listed.filter((path) => !litter.test(path));
  const leftOut = existing ? found.filter(isSecretFile) : [];
  const changes = new Map<string, Uint8Array | null>();
  for (const path of new Set([...known.keys(), ...found])) {
    const file = join(dir, path);
    if (leftOut.includes(path)) continue;
    if (existsSync(file) && lstatSync(file).isFile()) changes.set(path, await readFile(file));
    else if (known.has(path)) changes.set(path, null);
  }
  try {
    const snapshot = await workspace.write(shown, changes);
    for (const path of Object.keys(snapshot)) {
      const refusal = await workspace.refusal(path);
      if (refusal) throw new SurefootError('usage', refusal);
    }
    return { snapshot, leftOut };
  } catch (error) {
    if (!isError(error, 'usage')) throw error;
    throw new SurefootError('paused', messageOf(error), { hint: `Rename or remove it in ${dir}, and answer again.` });
  }
}

async function pathsIn(dir: string): Promise<string[]> {
  const entries = await readdir(dir, { recursive: true, withFileTypes: true });
  return entries.map((entry) => relative(dir, join(entry.parentPath, entry.name)));
}
