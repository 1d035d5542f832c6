// Does each run finish exactly once, with no recorded call paid for twice, while workers and servers fail?
// Usage, after `npm run build`: npx tsx bench/cluster-faults.ts [runs]
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { withStore } from '../src/run/host.js';
import { audit, startCluster, type WorkerProcess } from '../test/support/services-cluster.js';

const runs = Number(process.argv[2] ?? 200);
const stallS = 8;
// A run that is merely unlucky must not be taken for one that kills workers.
const flags = ['--concurrency', '2', '--stall-time', `${stallS}s`, '--max-stalls', '10'];

const cluster = await startCluster({ calls: 3, fsync: true });
try {
  cluster.script.before = () => sleep(100);
  const workers = await Promise.all([0, 1, 2, 3].map(() => cluster.startWorker(flags)));
  const replace = (signal: NodeJS.Signals) => async (slot: number) => {
    const worker = workers[slot] as WorkerProcess;
    worker.kill(signal);
    await worker.exited;
    workers[slot] = await cluster.startWorker(flags);
  };
  const faults: [string, (slot: number) => Promise<unknown>][] = [
    ['SIGKILL', replace('SIGKILL')],
    [
      'freeze',
      async (slot) => {
        workers[slot]?.kill('SIGSTOP');
        await sleep(stallS * 2_500);
        workers[slot]?.kill('SIGCONT');
      },
    ],
    ['Redis crash', () => cluster.redis.restart(() => sleep(2_000))],
    ['SIGTERM', replace('SIGTERM')],
    ['PostgreSQL crash', () => cluster.postgres.restart(() => sleep(2_000))],
  ];

  const began = Date.now();
  let ended = 0;
  const tasks = Array.from({ length: runs }, (_, index) => `t${index}`);
  const submitted = pLimit(16).map(tasks, (task) =>
    cluster
      .submit(task)
      .catch((error: Error) => void console.error(`${task}: ${error.message}`))
      .finally(() => ended++),
  );

  // Three rounds of every fault, spread over the runs. One that would come too late is left out, and not counted.
  const injected: Record<string, number> = {};
  const plan = [...faults, ...faults, ...faults];
  for (const [index, [name, inject]] of plan.entries()) {
    while (ended < ((index + 1) * runs) / (plan.length + 3)) await sleep(50);
    if (ended === runs) break;
    console.error(`${Math.round((Date.now() - began) / 1000)} s, ${ended} ended: ${name}`);
    injected[name] = (injected[name] ?? 0) + 1;
    await inject(index % workers.length);
  }

  const results = await submitted;
  const total = { passed: 0, finishedOnce: 0, delivered: 0, continued: 0, recorded: 0, paidTwice: 0, lostInFlight: 0 };
  const stored = await withStore({ env: cluster.env }, async (store) => {
    for (const [index, result] of results.entries()) {
      if (!result) continue;
      const events = await store.events(result.run);
      const found = audit(
        events,
        cluster.calls.filter(({ task }) => task === tasks[index]),
      );
      if (result.verdict === 'passed') total.passed++;
      else console.error(result.run, result.stop ?? result.report?.reason);
      if (found.finishes === 1) total.finishedOnce++;
      if (existsSync(join(result.out, 'main.js'))) total.delivered++;
      if (events.filter(({ type }) => type === 'run.resumed').length > 1) total.continued++;
      for (const name of ['recorded', 'paidTwice', 'lostInFlight'] as const) total[name] += found[name];
    }
    return (await store.runs()).length;
  });
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(JSON.stringify({ runs, stored, ...total, requests: cluster.calls.length, injected, seconds }, null, 2));
  const whole = [stored, total.finishedOnce, total.delivered].every((count) => count === runs);
  process.exitCode = whole && total.paidTwice === 0 ? 0 : 1;
} finally {
  await cluster.stop();
}
