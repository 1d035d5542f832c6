import type { Hash } from '../core/hash.js';
import type { Blobs } from '../core/snapshot.js';

export function putJson(blobs: Blobs, value: unknown): Promise<Hash> {
  return blobs.put(JSON.stringify(value));
}

export async function getJson<T>(blobs: Blobs, hash: Hash): Promise<T> {
  return JSON.parse(new TextDecoder().decode(await blobs.get(hash))) as T;
}
