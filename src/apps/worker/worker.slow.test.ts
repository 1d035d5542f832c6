import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { strFromU8, unzipSync } from 'fflate';
import { Redis } from 'ioredis';
import { afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../../test/support/cli.js';
import { lacks, password, until } from '../../../test/support/services.js';
import { audit, type Cluster, requirementOf, startCluster } from '../../../test/support/services-cluster.js';
import { startStudio } from '../../../test/support/studio.js';
import type { RunResult } from '../../core/result.js';
import { showRun } from '../../run/inspect.js';
import type { Evaluation } from '../studio/shapes.js';

const quick = ['--stall-time', '5s'];

describe.skipIf(lacks('redis-server', 'initdb'))('workers on Redis and PostgreSQL', () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster({ calls: 2 });
    return cluster.stop;
  });
  afterEach(() => cluster.stopWorkers());

  const callsOf = (task: string) => cluster.calls.filter((call) => call.task === task);
  const audited = async (run: string, task: string) => audit((await showRun(run, cluster)).events, callsOf(task));
  const cli = (...args: string[]) => runCli(args, { cwd: cluster.dir, env: cluster.env });

  /** Resolves once the task's second call is in flight, with the way to let it be answered. */
  const secondCall = (task: string): Promise<() => void> =>
    new Promise((reached) => {
      cluster.script.before = async (call) =>
        call === callsOf(task)[1] && new Promise<void>((answer) => reached(answer));
    });

  test('one key makes one run, which is followed, delivered here and announced; no secret shows', async () => {
    const posts: { headers: IncomingHttpHeaders; body: string }[] = [];
    const receiver = createServer(async (request, response) => {
      posts.push({ headers: request.headers, body: await text(request) });
      response.writeHead(posts.length === 1 ? 503 : 204).end();
    }).listen(0, '127.0.0.1');
    await once(receiver, 'listening');
    onTestFinished(() => void receiver.close());
    const secret = randomBytes(32);
    const worker = await cluster.startWorker([], {
      SUREFOOT_WEBHOOK_URL: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook`,
      SUREFOOT_WEBHOOK_SECRET: secret.toString('base64'),
    });
    const submit = (out: string, task = 'keyed') =>
      cli('build', requirementOf(task), '--chain', cluster.chain, '--key', 'k', '--out', out, '--json');

    const both = await Promise.all([submit('first'), submit('second')]);
    const results = [...both, await submit('third')].map(({ stdout }) => JSON.parse(stdout));
    const { run } = results[0];
    for (const result of results) {
      expect(result).toMatchObject({ run, verdict: 'passed' });
      expect(readFileSync(join(result.out, 'main.js'), 'utf8')).toContain('hello');
    }
    expect(both[0].stderr + both[1].stderr).toContain('plan-0');
    expect(callsOf('keyed')).toHaveLength(2);
    expect((await submit('fourth', 'other')).stderr).toContain('another requirement');
    await cli('resume', run, '--out', 'fetched');
    expect(existsSync(join(cluster.dir, 'fetched/.git'))).toBe(true);

    await until(() => expect(posts).toHaveLength(2));
    const { headers, body } = posts[1]!;
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
    expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', secret).update(signed).digest('base64')}`);
    expect(JSON.parse(body).data).toMatchObject({ run, verdict: 'passed' });
    expect(worker.lines).toContainEqual(expect.objectContaining({ run, step: 'coding/plan-0', msg: 'step finished' }));
    expect(JSON.stringify([worker.lines, both, posts, await showRun(run, cluster)])).not.toContain(password);

    await expect(
      cluster.submit('elsewhere', { settings: { model: 'anthropic:x', baseUrl: cluster.model.url } }),
    ).rejects.toThrow('does not offer');
    const capped = await cluster.submit('capped', {}, { budget: { id: 'tiny', maxCost: 0.00001 } });
    expect([capped.stop?.message, callsOf('capped')]).toEqual([expect.stringContaining('shared cap'), []]);
  });

  test.each(['SIGKILL', 'SIGSTOP', 'SIGTERM'] as const)(
    'after %s another worker goes on from the journal',
    async (signal) => {
      const first = await cluster.startWorker(quick);
      const inFlight = secondCall(signal);
      const submitted = cluster.submit(signal);
      const answer = await inFlight;
      first.kill(signal);
      if (signal === 'SIGTERM') expect(await first.exited).toBe(0);
      const second = await cluster.startWorker(quick);
      const { run, verdict } = await submitted;
      answer();
      if (signal === 'SIGSTOP') {
        first.kill('SIGCONT');
        await until(() => expect(first.lines).toContainEqual(expect.objectContaining({ run, kind: 'lease' })));
      }
      expect(verdict).toBe('passed');
      expect(await audited(run, signal)).toEqual({ finishes: 1, recorded: 2, paidTwice: 0, lostInFlight: 1 });
      expect(second.lines.some(({ msg }) => msg === 'job stalled')).toBe(signal !== 'SIGTERM');
    },
  );

  test('a run outlives a crash of PostgreSQL and one of Redis, and readiness shows the outage', async () => {
    const worker = await cluster.startWorker();
    const inFlight = secondCall('outage');
    const submitted = cluster.submit('outage');
    const answer = await inFlight;
    const status = async (path: string): Promise<number> => (await fetch(worker.url + path)).status;
    expect(await status('/readyz')).toBe(200);
    let during: ReturnType<Cluster['submit']> | undefined;
    await cluster.redis.restart(() =>
      cluster.postgres.restart(async () => {
        answer();
        during = cluster.submit('during');
        expect([await status('/readyz'), await status('/healthz'), await status('/metrics')]).toEqual([503, 200, 200]);
      }),
    );
    const { run } = await submitted;
    expect((await during)?.verdict).toBe('passed');
    expect(await audited(run, 'outage')).toEqual({ finishes: 1, recorded: 2, paidTwice: 0, lostInFlight: 0 });
  });

  test('a run that keeps killing workers fails with the reason, and the run beside it does not', async () => {
    const flags = [...quick, '--max-stalls', '2', '--concurrency', '2'];
    let worker = await cluster.startWorker(flags);
    cluster.script.before = async (call) => {
      if (call === callsOf('bystander')[0]) await worker.exited;
      if (call.task === 'poison') await until(() => expect(callsOf('bystander')).not.toEqual([]));
      if (call.task === 'poison') worker.kill('SIGKILL');
    };
    const submitted = Promise.all([
      cli('build', requirementOf('poison'), '--chain', cluster.chain),
      cluster.submit('bystander'),
    ]);
    for (const _death of [1, 2]) worker = await worker.exited.then(() => cluster.startWorker(flags));
    const [poison, bystander] = await submitted;
    expect([poison.code, poison.stdout]).toEqual([1, expect.stringContaining('died or froze 2 times')]);
    expect(callsOf('poison')).toHaveLength(2);
    expect(bystander.verdict).toBe('passed');
  });

  test('cancel reaches a waiting run and a working one, and a job that Redis lost is queued again', async () => {
    const early = new AbortController();
    const waiting = await cluster.submit('waiting', { signal: early.signal, onStart: () => early.abort() });
    expect(waiting).toMatchObject({ status: 'stopped', stop: { message: 'The run was cancelled.' } });

    const late = new AbortController();
    const inFlight = secondCall('working');
    const redis = new Redis(cluster.redis.url);
    const onStart = (): unknown =>
      redis
        .flushall()
        .finally(() => redis.disconnect())
        .then(() => cluster.startWorker());
    const submitted = cluster.submit('working', { signal: late.signal, onStart });
    await inFlight.then(() => late.abort());
    const { run, stop } = await submitted;
    expect(stop?.message).toBe('The run was cancelled.');
    expect((await cli('resume', run)).code).toBe(0);
    expect([callsOf('waiting').length, callsOf('working').length]).toEqual([0, 3]);
  });

  test("a change's base travels as blobs, and its key keeps that base when the project has moved on", async () => {
    await cluster.startWorker();
    const repo = join(cluster.dir, 'repo');
    const main = join(repo, 'main.js');
    mkdirSync(repo);
    writeFileSync(join(repo, 'other.js'), "console.log('bye');\n");
    writeFileSync(join(repo, 'expected.txt'), 'hello\n');
    const flags = ['--chain', cluster.chain, '--test-cmd', 'node main.js | cmp - expected.txt', '--apply', '--json'];
    const submit = (dir = repo) =>
      cli('change', 'Print hello for task changed .', '--repo', dir, '--key', 'c', ...flags);
    const result: RunResult = JSON.parse((await submit()).stdout);
    expect(result).toMatchObject({ stop: null, verdict: 'passed', report: { change: { repo, applied: true } } });
    expect(readFileSync(main, 'utf8')).toContain('hello');

    writeFileSync(main, '// newer work\n');
    expect(JSON.parse((await submit()).stdout)).toMatchObject({
      run: result.run,
      report: { change: { applied: false } },
    });
    expect([readFileSync(main, 'utf8'), callsOf('changed').length]).toEqual(['// newer work\n', 2]);
    cpSync(repo, `${repo}-other`, { recursive: true });
    expect((await submit(`${repo}-other`)).stderr).toContain('another project');

    const { api } = await startStudio({ cwd: cluster.dir, env: cluster.env });
    const zip = unzipSync(new Uint8Array(await (await api(`/runs/${result.run}/archive`)).arrayBuffer()));
    expect(strFromU8(zip[`${result.run}.patch`]!)).toContain("+console.log('hello');");
  });

  test('the studio submits to the queue, and the answer to a pause counts on another worker', async () => {
    const first = await cluster.startWorker();
    const chain = join(cluster.dir, 'asking.yaml');
    const light = JSON.parse(readFileSync(cluster.chain, 'utf8'));
    light.phases[0].steps.push({ kind: 'consult', question: 'Is it right?' });
    writeFileSync(chain, JSON.stringify(light));
    const { api } = await startStudio({ cwd: cluster.dir, env: cluster.env });
    const start = { text: requirementOf('asking'), out: 'asking', settings: { chain, interactive: true } };
    const { run } = (await (await api('/runs', start)).json()) as { run: string };
    await until(async () => expect((await showRun(run, cluster)).stop?.kind).toBe('paused'));
    first.kill('SIGTERM');
    await Promise.all([first.exited, cluster.startWorker()]);
    expect((await api(`/runs/${run}/resume`, { feedback: '' })).status).toBe(202);
    expect(await (await api(`/runs/${run}/events`)).text()).toContain('"verdict":"passed"');
    await until(() => expect(existsSync(join(cluster.dir, 'asking/.git'))).toBe(true));
  });

  test('an evaluation runs on workers, and what its cap stops is left for later', async () => {
    await cluster.startWorker();
    const args = [
      'eval',
      '--chain',
      cluster.chain,
      ...'--sample 2 --jobs 2 --no-metrics --out results --json'.split(' '),
    ];
    const before = cluster.calls.length;
    const capped = await cli(...args, '--max-total-cost', '0');
    expect([capped.code, capped.stderr, cluster.calls.length]).toEqual([
      3,
      expect.stringContaining('shared cap'),
      before,
    ]);
    const { id, arms } = JSON.parse((await cli(...args, '--max-total-cost', '5')).stdout);
    expect(arms).toMatchObject([{ n: 2 }]);

    const { api } = await startStudio({ cwd: cluster.dir, env: cluster.env });
    const { files } = (await (await api(`/evaluations/${id}`)).json()) as Evaluation;
    const stored = await (await api(`/blobs/${files['report.html']}`)).text();
    expect(stored).toBe(readFileSync(join(cluster.dir, 'results/report.html'), 'utf8'));
  });

  test('a wrong password for the queue is named and not shown', async () => {
    const env = { ...cluster.env, SUREFOOT_QUEUE_URL: cluster.redis.url.replace(password, `${password}x`) };
    const { code, stderr } = await runCli(['worker'], { cwd: cluster.dir, env });
    expect([code, stderr]).toEqual([3, expect.stringContaining('WRONGPASS')]);
    expect(stderr).not.toContain(password);
  });
});
