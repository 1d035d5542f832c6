import { join } from 'node:path';
import type { Records } from '../../journal/store.js';
import type { Host } from '../../run/host.js';
import { type Embedder, openEmbedder } from '../embeddings/index.js';
import { type Entry, experienceFormat } from './entry.js';

export const entriesKind = 'experience';

/** Entries that another version of Surefoot wrote into a shared store are left alone. */
export async function storedEntries(records: Records): Promise<Entry[]> {
  const stored = await records.list<Entry>(entriesKind);
  return stored.map(({ value }) => value).filter(({ format }) => format === experienceFormat);
}

export interface Lazy<T> {
  get(): Promise<T>;
  close(): Promise<void>;
}

/** Opened on first use: work that finds nothing to do loads and downloads nothing. */
export function lazily<T extends { close(): Promise<void> }>(open: () => Promise<T>): Lazy<T> {
  let opening: Promise<T> | undefined;
  return {
    get() {
      opening ??= open();
      return opening;
    },
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}

export function embedderOf({ home, signal, onEvent: onProgress }: Host): Lazy<Embedder> {
  return lazily(() => openEmbedder(undefined, { home, modelsDir: join(home, 'models'), signal, onProgress }));
}
