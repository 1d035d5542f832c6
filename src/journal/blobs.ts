import { SurefootError } from '../core/error.js';
import { hashBytes } from '../core/hash.js';
import type { Blobs } from '../core/snapshot.js';
import type { Bucket } from './bucket.js';
import type { Database } from './schema.js';

/** Putting a blob again marks it as in use, but at most this often: each mark is a write to disk. */
const TOUCH_MS = 3_600_000;

/** Every blob has a row. With a bucket, the row's content is empty and the bucket has it. */
export function databaseBlobs(database: Database, bucket?: Bucket): Blobs {
  return {
    async put(value) {
      const bytes = Buffer.from(value);
      const hash = hashBytes(bytes);
      const content = bucket ? Buffer.alloc(0) : bytes;
      const now = Date.now();
      // The row comes first: it waits for a prune that is removing this very blob, and keeps later ones away.
      await database.write((db) =>
        db
          .insertInto('blobs')
          .values({ hash, stored_at: now, content })
          .onConflict((conflict) =>
            conflict
              .column('hash')
              .doUpdateSet({ stored_at: now, ...(!bucket && { content }) })
              .where((eb) =>
                eb.or([
                  eb('blobs.stored_at', '<', now - TOUCH_MS),
                  eb(eb.fn('length', ['blobs.content']), '<', content.length),
                ]),
              ),
          )
          .execute(),
      );
      await bucket?.put(hash, bytes);
      return hash;
    },

    async get(hash) {
      const row = await database.read((db) =>
        db.selectFrom('blobs').select('content').where('hash', '=', hash).executeTakeFirst(),
      );
      const own = row && new Uint8Array(row.content);
      if (own && (own.length > 0 || hash === hashBytes(''))) return own;
      if (own && !bucket) {
        throw new SurefootError('setup', `The store ${database.name} keeps blob ${hash} in S3 storage.`, {
          hint: 'Set SUREFOOT_BLOB_URL as it is set on the machine that wrote the blob.',
        });
      }
      const fetched = own && (await bucket?.get(hash));
      if (fetched && hashBytes(fetched) === hash) return fetched;
      throw new SurefootError('setup', `The store ${database.name} has ${fetched ? 'a damaged' : 'no'} blob ${hash}.`, {
        hint: 'Restore the store from a backup, or start the run again.',
      });
    },
  };
}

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
