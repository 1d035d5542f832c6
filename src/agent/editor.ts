import type { Origin } from '../core/snapshot.js';
import { differing, type Files, type Snapshot, sameFile, type Workspace } from '../core/snapshot.js';
import { guard, type Proposal, type Refusal } from '../project/guard.js';

export type Changes = ReadonlyMap<string, string | Uint8Array | null>;

/** The project as one dialogue changes it. Nothing joins its snapshot but through the guard. */
export interface Editor {
  snapshot: Snapshot;
  /** Where the accepted text stands in the replies. */
  origins: Origin[];
  /** Why each path's last change was refused. */
  refused: Map<string, string>;
  files(): Promise<Files>;
  unread(): ReturnType<Workspace['unread']>;
  /** The paths that differ from the start, in the order in which they were written. */
  changed(): string[];
  /** Why this text would be refused however it were sent, so that nobody is told to send it another way. */
  whyLocked(path: string, text: string, files: Files): string | undefined | null;
  /** Null deletes. Gives the refusals; the rest is accepted. */
  propose(changes: Changes, said?: Said): Promise<Refusal[]>;
  /** The same for a whole snapshot, such as a command leaves. */
  accept(after: Snapshot, said?: Said): Promise<Refusal[]>;
}

type Said = Pick<Proposal, 'removals' | 'exact' | 'command' | 'byTool'>;
export type Rules = Pick<Proposal, 'request' | 'own' | 'locked' | 'testCommand' | 'drafts'>;

export function openEditor(workspace: Workspace, start: Snapshot, rules: Rules): Editor {
  const written = new Set<string>();
  const editor: Editor = {
    snapshot: start,
    origins: [],
    refused: new Map(),
    files: () => workspace.files(editor.snapshot),
    unread: () => workspace.unread(editor.snapshot),
    changed: () => [...new Set([...written, ...differing(start, editor.snapshot)])].filter(differs),
    whyLocked: (path, text, files) => rules.locked?.(path, files.get(path) ?? null, text, files),
    async propose(changes, said) {
      for (const path of changes.keys()) written.add(path);
      return editor.accept(await workspace.write(editor.snapshot, changes), said);
    },
    async accept(after, said) {
      const before = editor.snapshot;
      const { snapshot, refusals } = await guard(workspace, { ...rules, ...said, before, after });
      editor.snapshot = snapshot;
      for (const path of differing(before, snapshot)) editor.refused.delete(path);
      for (const { path, reason } of refusals) editor.refused.set(path, reason);
      return refusals;
    },
  };
  const differs = (path: string): boolean => !sameFile(start, editor.snapshot, path);
  return editor;
}
