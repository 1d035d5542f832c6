import { SurefootError } from '../core/error.js';
import type { Database } from './schema.js';
import type { Records } from './store.js';

/** PostgreSQL cannot index much more. Hash a longer key. */
const MAX_NAME_BYTES = 1_000;

export function databaseRecords(database: Database): Records {
  return {
    async put(kind, key, value) {
      const content = { value: JSON.stringify(value ?? null), updated_at: Date.now() };
      const row = { kind: stored(kind), key: stored(key), ...content };
      await database.write((db) =>
        db
          .insertInto('records')
          .values(row)
          .onConflict((conflict) => conflict.columns(['kind', 'key']).doUpdateSet(content))
          .execute(),
      );
    },

    async get<T>(kind: string, key: string) {
      const row = await database.read((db) =>
        db
          .selectFrom('records')
          .select('value')
          .where('kind', '=', stored(kind))
          .where('key', '=', stored(key))
          .executeTakeFirst(),
      );
      return row ? (JSON.parse(row.value) as T) : null;
    },

    async list<T>(kind: string) {
      const rows = await database.read((db) =>
        db.selectFrom('records').select(['key', 'value']).where('kind', '=', stored(kind)).execute(),
      );
      // Sorted here, since each database has its own idea of the order of text.
      return rows
        .map(({ key, value }) => ({ key: JSON.parse(key) as string, value: JSON.parse(value) as T }))
        .sort((a, b) => (a.key < b.key ? -1 : 1));
    },

    async remove(kind, key) {
      await database.write((db) =>
        db.deleteFrom('records').where('kind', '=', stored(kind)).where('key', '=', stored(key)).execute(),
      );
    },
  };
}

function stored(name: string): string {
  const json = JSON.stringify(name);
  if (Buffer.byteLength(json) <= MAX_NAME_BYTES) return json;
  throw new SurefootError('usage', `The name ${json.slice(0, 60)}… is longer than ${MAX_NAME_BYTES} bytes.`, {
    hint: 'Use a shorter one.',
  });
}
