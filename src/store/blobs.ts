import { SurefootError } from '../core/error.js';
import { hashBytes } from '../core/hash.js';
import type { Blobs } from '../core/snapshot.js';
import type { Database } from './schema.js';

/** Putting a blob again marks it as in use, but at most this often: each mark is a write to disk. */
const TOUCH_MS = 3_600_000;

export function databaseBlobs(database: Database): Blobs {
  return {
    async put(value) {
      const content = Buffer.from(value);
      const hash = hashBytes(content);
      const now = Date.now();
      await database.write((db) =>
        db
          .insertInto('blobs')
          .values({ hash, stored_at: now, content })
          .onConflict((conflict) =>
            conflict
              .column('hash')
              .doUpdateSet({ stored_at: now })
              .where('blobs.stored_at', '<', now - TOUCH_MS),
          )
          .execute(),
      );
      return hash;
    },

    async get(hash) {
      const row = await database.read((db) =>
        db.selectFrom('blobs').select('content').where('hash', '=', hash).executeTakeFirst(),
      );
      if (row) return new Uint8Array(row.content);
      throw new SurefootError('setup', `The store ${database.name} has no blob ${hash}.`, {
        hint: 'Restore the store from a backup, or start the run again.',
      });
    },
  };
}
