import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import type { Effects } from '../core/effects.js';
import { SurefootError } from '../core/error.js';
import { hashValue } from '../core/hash.js';
import type { Workspace } from '../core/snapshot.js';
import { readHandEdits } from './consult-edits.js';
import type { Recorder } from './recorder.js';

/**
 * The effect that hears a person. The run stops with the question, and `resume` brings the answer:
 * that one way serves a terminal, the studio and a restart alike. `dir` is where they can edit the files.
 */
export function createConsult(
  recorder: Recorder,
  workspace: Workspace,
  dir: string | undefined,
  given?: string,
): Effects['consult'] {
  let feedback = given;
  return async (key, question, snapshot) => {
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
      const editing = dir ? `Changes that you make in ${dir} are kept.` : 'Files cannot be edited by hand on a worker.';
      throw new SurefootError('paused', question, {
        hint: `${editing} Resume with --approve, or with --feedback and your words.`,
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
}
