import { useCallback, useSyncExternalStore } from 'react';
import { shared } from '../api.js';

const watchers = new Set<() => void>();
/** For a saved page, which may be shown where there is no storage, and for a storage that is full. */
const unsaved = new Map<string, string>();

function watch(changed: () => void): () => void {
  watchers.add(changed);
  addEventListener('storage', changed);
  return () => {
    watchers.delete(changed);
    removeEventListener('storage', changed);
  };
}

/** A text that outlasts its component and a reload. A `draft` outlasts the tab too; a `place` is each tab's own. */
export function useKept(kind: 'draft' | 'place', name: string): [string, (text: string) => void] {
  const key = `${kind}:${name}`;
  const storage = shared ? null : kind === 'draft' ? localStorage : sessionStorage;
  const text = useSyncExternalStore(watch, () => unsaved.get(key) ?? storage?.getItem(key) ?? '');
  const keep = useCallback(
    (next: string): void => {
      unsaved.set(key, next);
      try {
        if (next) storage?.setItem(key, next);
        else storage?.removeItem(key);
        if (storage) unsaved.delete(key);
      } catch {
        // It stays in `unsaved`.
      }
      for (const changed of watchers) changed();
    },
    [key, storage],
  );
  return [text, keep];
}
