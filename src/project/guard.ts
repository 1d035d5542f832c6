import type { Files, Snapshot, Workspace } from '../core/snapshot.js';
import { byPath } from './workspace.js';

/** Why this change to a file is not the writer's to make, or null. A side is null where the file is absent or unread. */
export type Lock = (path: string, old: string | null, text: string | null, files: Files) => string | null;

export interface Proposal {
  before: Snapshot;
  after: Snapshot;
  request: string;
  /** The request is in the user's own words. The text of an issue or a log unlocks nothing. */
  own: boolean;
  locked?: Lock;
  /** For each path, what the model has named as going. An empty list stands for the whole file. */
  removals?: ReadonlyMap<string, readonly string[]>;
  /** The paths that were changed by edits, which quote whatever they remove. */
  exact?: ReadonlySet<string>;
}

export interface Refusal {
  path: string;
  /** Addressed to the model. */
  reason: string;
}

/** What is accepted of a proposed snapshot, whichever way it came. A refused path stays as it was. */
export async function guard(
  workspace: Workspace,
  proposal: Proposal,
): Promise<{ snapshot: Snapshot; refusals: Refusal[] }> {
  const { before, after, locked } = proposal;
  const [was, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const changed = [...new Set([...was.keys(), ...now.keys()])].filter(
    (path) => JSON.stringify(was.get(path)) !== JSON.stringify(now.get(path)),
  );
  const [olds, texts] = [await workspace.files(before), await workspace.files(after)];
  const refusals: Refusal[] = [];
  for (const path of changed.sort()) {
    const reason =
      (await workspace.refusal(path)) ?? locked?.(path, olds.get(path) ?? null, texts.get(path) ?? null, olds);
    if (!reason) continue;
    refusals.push({ path, reason });
    const old = was.get(path);
    if (old === undefined) now.delete(path);
    else now.set(path, old);
  }
  return { snapshot: Object.fromEntries([...now].sort(byPath)), refusals };
}
