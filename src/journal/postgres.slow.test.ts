import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { inspect } from 'node:util';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  freePorts,
  lacks,
  password,
  query,
  startPgBouncer,
  startPostgres,
  startS3,
} from '../../test/support/services.js';
import { notice, started, storeSuite } from '../../test/support/store-suite.js';
import { thisProcess } from './lease.js';
import { openStore } from './open.js';
import { openPostgres } from './postgres.js';
import type { Store } from './store.js';

async function open(database: string, blobs?: string): Promise<Store> {
  const store = await openStore({ home: tmpdir(), env: { SUREFOOT_DATABASE_URL: database, SUREFOOT_BLOB_URL: blobs } });
  onTestFinished(() => store.close());
  return store;
}

async function expectRefusal(opening: Promise<unknown>, cause: string): Promise<void> {
  const error = await opening.catch((thrown) => thrown);
  expect((error as Error).message).toContain(cause);
  expect(inspect(error, { depth: 9 })).not.toContain(password);
}

describe.skipIf(lacks('initdb'))('on PostgreSQL', () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    postgres = await startPostgres();
    return postgres.stop;
  });
  const suite = (blobs?: () => string): void =>
    storeSuite(async () => {
      const url = await postgres.newDatabase();
      const env = { SUREFOOT_DATABASE_URL: url, SUREFOOT_BLOB_URL: blobs?.() };
      return { where: { home: tmpdir(), env }, sql: (statement) => query(url, statement) };
    });

  describe('with blobs in the database', () => suite());

  describe.skipIf(lacks('weed'))('with blobs in SeaweedFS', () => {
    let s3: Awaited<ReturnType<typeof startS3>>;
    beforeAll(async () => {
      s3 = await startS3();
      return s3.stop;
    });
    describe('the suite', () => suite(() => s3.url));

    test('content goes to the bucket and leaves it when pruned; what the database had stays readable', async () => {
      const url = await postgres.newDatabase();
      const [plain, store] = [await open(url), await open(url, s3.url)];
      const [before, after] = [await plain.blobs.put('before'), await store.blobs.put('after')];
      expect([await s3.has(before), await s3.has(after)]).toEqual([false, true]);
      expect(await store.blobs.get(before)).toHaveLength(6);
      await expect(plain.blobs.get(after)).rejects.toThrow('in S3 storage');
      await query(url, 'update blobs set stored_at = 1');
      expect(await plain.prune(Date.now())).toMatchObject({ blobs: 1 });
      expect(await store.prune(Date.now())).toMatchObject({ blobs: 1 });
      expect(await s3.has(after)).toBe(false);
    });

    test('a wrong secret or bucket is named at once', async () => {
      await expectRefusal(open(postgres.url, s3.url.replace(password, `${password}x`)), 'SignatureDoesNotMatch');
      await expectRefusal(open(postgres.url, `${s3.url}-absent`), 'NoSuchBucket');
    });
  });

  test.skipIf(lacks('pgbouncer'))('the store works behind PgBouncer', async () => {
    const pooler = await startPgBouncer(await postgres.newDatabase());
    onTestFinished(pooler.stop);
    const store = await open(pooler.url);
    expect(await (await store.journal('run')).append(started)).toMatchObject({ seq: 1 });
    expect(await store.blobs.get(await store.blobs.put('pooled'))).toHaveLength(6);
  });

  test('a wrong password, database or port is named at once', async () => {
    await expectRefusal(open(postgres.url.replace(password, `${password}x`)), 'refused the user or the password');
    await expectRefusal(open(`${postgres.url}-absent`), 'does not exist');
    const [closed] = await freePorts(1);
    await expectRefusal(open(postgres.url.replace(/:\d+\//, `:${closed}/`)), 'ECONNREFUSED');
  });

  test('a client whose clock is an hour ahead does not take a lease that is held', async () => {
    const url = await postgres.newDatabase();
    const store = await open(url);
    await store.journal('run');
    await query(url, `update leases set holder = '${JSON.stringify({ ...thisProcess(), space: 'elsewhere' })}'`);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
    await expect(store.journal('run').finally(vi.useRealTimers)).rejects.toMatchObject({ kind: 'lease' });
  });

  test('an append waits out a crash of the server', async () => {
    const journal = await (await open(await postgres.newDatabase())).journal('run');
    await journal.append(started);
    let appending: Promise<unknown> | undefined;
    await postgres.restart(async () => {
      appending = journal.append(notice('during'));
    });
    expect(await appending).toMatchObject({ seq: 2 });
  });

  test('an append whose commit got no answer is stored once', async () => {
    const url = new URL(await postgres.newDatabase());
    const port = Number(url.port);
    let toCut = 0;
    const proxy = createServer((client) => {
      const server = connect(port, '127.0.0.1');
      client.on('error', () => {}).pipe(server);
      server.on('error', () => {});
      server.on('data', (answer) =>
        answer.includes('COMMIT') && toCut-- > 0 ? client.destroy() : client.write(answer),
      );
    }).listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    onTestFinished(() => void proxy.close());
    url.port = String((proxy.address() as AddressInfo).port);
    const store = await open(url.href);
    toCut = 1;
    const journal = await store.journal('run');
    await journal.append(started);
    toCut = 1;
    expect(await journal.append(notice('once'))).toMatchObject({ seq: 2 });
    expect(toCut).toBeLessThan(0);
    expect(await store.events('run')).toHaveLength(2);
  });

  test('a holder that froze inside a transaction does not keep its successor out', async () => {
    const url = await postgres.newDatabase();
    const store = await open(url);
    await store.journal('run');
    const frozen = openPostgres(url);
    let thaw = (): void => {};
    let writing: Promise<unknown> | undefined;
    await new Promise<void>((locked) => {
      writing = frozen.write(async (db) => {
        await db.updateTable('leases').set({ expires_at: 1 }).execute();
        locked();
        await new Promise<void>((resolve) => (thaw = resolve));
      });
    });
    expect(await (await store.journal('run', { takeOver: true })).append(started)).toMatchObject({ seq: 1 });
    await frozen.close();
    thaw();
    await expect(writing).rejects.toMatchObject({ kind: 'setup' });
  });
});
