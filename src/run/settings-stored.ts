import type { Settings } from '../settings/settings.js';
import { definitionOf } from './definition.js';
import { type StoreOptions, withStore } from './host.js';

/** The settings that a run last worked with, whichever source gave them. */
export function storedSettings(run: string, options: StoreOptions): Promise<Settings> {
  return withStore(options, async (store) => (await definitionOf(store.blobs, await store.events(run))).settings);
}
