import type { Editor } from '../agent/editor.js';
import type { Refused } from '../core/result.js';
import type { Origin, Snapshot } from '../core/snapshot.js';
import { differing } from '../core/snapshot.js';
import { languageOfPath } from '../toolchains/index.js';
import type { Context } from './context.js';
import type { Candidate } from './state.js';

interface Change {
  /** The key of the reply or the step that made it. */
  key: string;
  snapshot: Snapshot;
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
  const { key, snapshot, origins, subject, author } = change;
  const { snapshot: parent, history, review } = candidate;
  await effects.emit({ type: 'revision', key, parent, snapshot, paths: differing(parent, snapshot), origins });
  return {
    ...candidate,
    snapshot,
    history: [...history, { snapshot, message: `${subject}\n\nStep: ${step}`, author }],
    evidence: null,
    packages: [],
    review: review && { ...review, stale: true },
  };
}

/** Keeps what the guard refused until that path is written after all. `open` is why the dialogue ended without a solution. */
export function withRefusals(candidate: Candidate, editor: Editor, open: string | null): Candidate {
  const settled = new Set([...editor.changed(), ...editor.refused.keys()]);
  const earlier = (candidate.refused ?? []).filter(({ path }) => (path ? !settled.has(path) : settled.size === 0));
  const fresh: Refused[] = [...editor.refused].map(([path, reason]) => ({ path, reason, open: open !== null }));
  if (open !== null && fresh.length === 0) fresh.push({ reason: open, open: true });
  return { ...candidate, refused: [...earlier.filter(({ reason }) => reason !== open), ...fresh] };
}

/** Makes the corrections to these files that need no model. */
export async function mend(candidate: Candidate, paths: string[], context: Context): Promise<Candidate> {
  const { workspace } = context.effects;
  const files = new Map<string, string>();
  for (const [path, text] of await workspace.read(candidate.snapshot)) {
    const mended = paths.includes(path) ? await languageOfPath(path)?.mend?.(text) : undefined;
    if (mended !== undefined && mended !== text) files.set(path, mended);
  }
  if (files.size === 0) return candidate;
  const snapshot = await workspace.write(candidate.snapshot, files);
  const change = { key: `${context.key}/mend`, snapshot, origins: [], subject: 'Add forgotten imports' };
  return revise(candidate, { ...change, author: 'Surefoot' }, context);
}
