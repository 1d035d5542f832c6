import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Libsql from 'libsql';
import { afterAll, describe, expect, test } from 'vitest';
import { storeSuite } from '../../test/support/store-suite.js';
import { openStore } from './open.js';

const root = mkdtempSync(join(tmpdir(), 'store '));
const newHome = (): string => mkdtempSync(join(root, 'home'));
afterAll(() => rmSync(root, { recursive: true }));

async function sql(home: string, statement: string): Promise<void> {
  const db = new Libsql(join(home, 'surefoot.db'));
  db.exec(statement);
  db.close();
}

describe('on SQLite', () => {
  storeSuite(async () => {
    const home = newHome();
    return { where: { home }, sql: (statement) => sql(home, statement) };
  });
});

test('refuses a damaged file and an unusable home by name', async () => {
  const home = newHome();
  writeFileSync(join(home, 'surefoot.db'), 'not a database'.repeat(99));
  await expect(openStore({ home })).rejects.toThrow('is damaged');
  await expect(openStore({ home: join(home, 'surefoot.db/below') })).rejects.toThrow('cannot be written');
});

test.each(['hush', 'mysql://u:hush@127.0.0.1/d', 'postgres://u:1/hush@127.0.0.1/d', 'postgres://u:hush%@127.0.0.1/d'])(
  'the address %s is refused without being repeated',
  async (address) => {
    for (const variable of ['SUREFOOT_DATABASE_URL', 'SUREFOOT_BLOB_URL']) {
      const error = await openStore({ home: root, env: { [variable]: address } }).catch((thrown) => thrown);
      expect(error).toMatchObject({ kind: 'usage', message: expect.stringContaining(variable), cause: undefined });
      expect(error.message + error.hint).not.toContain('hush');
    }
  },
);
