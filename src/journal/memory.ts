import { hashBytes } from '../core/hash.js';
import type { Blobs } from '../core/snapshot.js';

/** For work that is no run, and must leave nothing in the store. */
export function blobsInMemory(): Blobs {
  const held = new Map<string, Uint8Array>();
  return {
    async put(content) {
      const hash = hashBytes(content);
      held.set(hash, Buffer.from(content));
      return hash;
    },
    get: async (hash) => held.get(hash) ?? Promise.reject(new Error(`There is no blob ${hash}.`)),
  };
}
