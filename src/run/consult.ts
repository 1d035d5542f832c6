import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { Effects } from '../core/effects.js';
import { SurefootError } from '../core/error.js';
import { hashValue } from '../core/hash.js';
import type { Snapshot, Workspace } from '../core/snapshot.js';
import { checkPath } from '../workspace/paths.js';
import type { Recorder } from './recorder.js';

/** What editors and trial runs leave in a folder. */
const litter = /(^|\/)(\.git|\.?venv|node_modules|__pycache__|\.\w+_cache|\.idea|\.DS_Store)(\/|$)|(\.sw[op]|~)$/;

/**
 * The effect that hears a person. The run stops with the question, and `resume` brings the answer:
 * that one way serves a terminal, the studio and a restart alike.
 */
export function createConsult(
  recorder: Recorder,
  workspace: Workspace,
  dir: string,
  given?: string,
): Effects['consult'] {
  let feedback = given;
  return async (key, question, snapshot) => {
    const request = hashValue({ key, snapshot });
    const earlier = recorder.recorded('consult', request);
    if (earlier) return earlier.result;

    const asked = { type: 'consult.asked', key, question, dir } as const;
    const waiting = recorder.has(asked);
    if (!waiting) await rm(dir, { recursive: true, force: true });
    if (!existsSync(dir)) {
      await mkdir(dir, { recursive: true });
      await workspace.checkout(snapshot, dir);
    }
    if (!waiting || feedback === undefined) {
      await recorder.emit(asked);
      throw new SurefootError('paused', question, {
        hint: `Changes that you make in ${dir} are kept. Resume with --approve, or with --feedback and your words.`,
      });
    }

    const result = { feedback: feedback.trim(), snapshot: await readBack(dir, snapshot, workspace) };
    feedback = undefined;
    await recorder.emit({ type: 'consult', key, request, result, ms: 0 });
    await rm(dir, { recursive: true, force: true });
    return result;
  };
}

async function readBack(dir: string, shown: Snapshot, workspace: Workspace): Promise<Snapshot> {
  const changes = new Map<string, Uint8Array | null>(
    [...(await workspace.read(shown)).keys()].map((path) => [path, null]),
  );
  for (const entry of await readdir(dir, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    const path = relative(dir, file);
    if (!entry.isFile() || litter.test(path)) continue;
    const checked = checkPath(path);
    if ('problem' in checked)
      throw new SurefootError('paused', checked.problem, { hint: `Rename it in ${dir}, and answer again.` });
    changes.set(checked.path, await readFile(file));
  }
  return workspace.write(shown, changes);
}
