import { expect, it, onTestFinished, vi } from 'vitest';
import { openForTest, sh } from '../../test/support/boxes.js';
import { openSandbox } from './open.js';
import { servicesAskedIn, servicesNamedIn } from './services.js';

it('gives each box a PostgreSQL and a Redis of its own, which outlive a command that passes a cap', async () => {
  const open = () => openForTest('auto', { services: ['postgres', 'redis'], limits: { outputBytes: 1000 } });
  const [one, other] = await Promise.all([open(), open()]);
  const use =
    sh(`psql "$DATABASE_URL" -qAtc "create table if not exists t (n text); insert into t values ('é'); select count(*) from t"
    redis-cli -u "$REDIS_URL" incr n`);
  expect((await one.run(use)).stdout).toBe('1\n1\n');
  expect((await one.run(sh('yes'))).limit).toBe('output');
  expect((await one.run(use)).stdout).toBe('2\n2\n');
  expect((await other.run(use)).stdout).toBe('1\n1\n');
  expect(await one.changes()).toEqual([]);
});

it("guards a server on the host's loopback with a password", async () => {
  const box = await openForTest('none', { services: ['redis'] });
  const { stdout } = await box.run(sh('redis-cli -p "$(echo "$REDIS_URL" | sed "s/.*://")" ping'));
  expect(stdout).toContain('NOAUTH');
});

it('names a missing server, with its cure', async () => {
  const sandbox = await openSandbox('auto');
  vi.stubEnv('PATH', '/nonexistent');
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(sandbox.open({ project: '', services: ['redis'] })).rejects.toMatchObject({
    kind: 'setup',
    message: expect.stringContaining('needs Redis'),
    hint: expect.stringContaining('apt-get install redis-server'),
  });
});

it('finds the servers that a text names', () => {
  expect(servicesNamedIn('Eine App mit PostgreSQL; Sitzungen in Redis.')).toEqual(['postgres', 'redis']);
  expect(servicesNamedIn('Redistribute the rows of a SQLite file.')).toEqual([]);
  expect(servicesAskedIn('Move the notes to PostgreSQL, and cache them in Redis.')).toEqual(['postgres', 'redis']);
  expect(servicesAskedIn('A Redis clone that is compatible with Redis. Fix the Postgres dialect.')).toEqual([]);
});
