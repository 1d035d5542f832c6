import type { Origin } from '../core/events.js';
import { languageOfPath } from '../toolchains/index.js';
import type { Context } from './context.js';
import type { Candidate } from './state.js';

interface Change {
  /** The key of the reply or the step that made it. */
  key: string;
  /** Null deletes. */
  files: ReadonlyMap<string, string | Uint8Array | null>;
  origins: Origin[];
  subject: string;
  author: string;
}

/** The candidate with a change made to it, on the record. What was known of the old code no longer holds. */
export async function revise(
  candidate: Candidate,
  change: Change,
  { effects, key: step }: Context,
): Promise<Candidate> {
  const { key, files, origins, subject, author } = change;
  const { snapshot: parent, history, review } = candidate;
  const snapshot = await effects.workspace.write(parent, files);
  await effects.emit({ type: 'revision', key, parent, snapshot, paths: [...files.keys()], origins });
  return {
    ...candidate,
    snapshot,
    history: [...history, { snapshot, message: `${subject}\n\nStep: ${step}`, author }],
    evidence: null,
    packages: [],
    review: review && { ...review, stale: true },
  };
}

/** Makes the corrections to these files that need no model. */
export async function mend(candidate: Candidate, written: Change['files'], context: Context): Promise<Candidate> {
  const files = new Map<string, string>();
  for (const [path, text] of written) {
    if (typeof text !== 'string') continue;
    const mended = (await languageOfPath(path)?.mend?.(text)) ?? text;
    if (mended !== text) files.set(path, mended);
  }
  if (files.size === 0) return candidate;
  const change = {
    key: `${context.key}/mend`,
    files,
    origins: [],
    subject: 'Add forgotten imports',
    author: 'Surefoot',
  };
  return revise(candidate, change, context);
}
