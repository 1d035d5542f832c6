import { definitionOf } from './definition.js';
import { type StoreOptions, withStore } from './host.js';
import type { Settings } from './settings.js';

/** The settings that a run last worked with, whichever source gave them. */
export function storedSettings(run: string, options: StoreOptions): Promise<Settings> {
  return withStore(options, async (store) => (await definitionOf(store.blobs, await store.events(run))).settings);
}
