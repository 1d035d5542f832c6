// How much more do several workers get done than one, with a scripted model that takes a second a call?
// Usage, on a quiet machine after `npm run build`: npx tsx bench/cluster-scaling.ts [workers] [runs each] [calls a run]
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { query } from '../test/support/services.js';
import { startCluster } from '../test/support/services-cluster.js';
import { cpuSeconds } from './cluster-cpu.js';

const [many = 8, runsEach = 4, calls = 10] = process.argv.slice(2).map(Number);
const target = 0.85;
const saturated = 0.9;

async function measure(workers: number): Promise<Record<'runsPerMinute' | 'cpuBusy', number> & Record<string, number>> {
  const cluster = await startCluster({ calls, fsync: true });
  const batch = async (name: string, count: number): Promise<void> => {
    const tasks = Array.from({ length: count }, (_, index) => `${name}${index}`);
    const results = await pLimit(2 * workers).map(tasks, (task) => cluster.submit(task));
    const bad = results.find(({ verdict }) => verdict !== 'passed');
    if (bad) throw new Error(`A run did not pass: ${bad.stop?.message ?? bad.report?.reason}`);
  };
  const databaseBytes = async (): Promise<number> => {
    const [row] = await query<{ size: string }>(
      cluster.postgres.url,
      'select pg_database_size(current_database()) size',
    );
    return Number(row?.size);
  };
  try {
    cluster.script.before = () => sleep(1_000);
    const started = await Promise.all(Array.from({ length: workers }, () => cluster.startWorker()));
    await batch('warm', workers);
    const runs = workers * runsEach;
    const [bytes, before, began] = [await databaseBytes(), cpuSeconds(), performance.now()];
    await batch('run', runs);
    const [after, minutes] = [cpuSeconds(), (performance.now() - began) / 60_000];
    const metrics = await (await fetch(`${started[0]?.url}/metrics`)).text();
    return {
      workers,
      runs,
      runsPerMinute: runs / minutes,
      cpuBusy: (after.busy - before.busy) / (after.all - before.all),
      cpuSecondsPerRun: (after.busy - before.busy) / runs,
      databaseKbPerRun: ((await databaseBytes()) - bytes) / runs / 1000,
      workerMb: Number(/^process_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]) / 1e6,
    };
  } finally {
    await cluster.stop();
  }
}

const idleFrom = cpuSeconds();
await sleep(2_000);
const idleTo = cpuSeconds();
const cpuBusyBefore = (idleTo.busy - idleFrom.busy) / (idleTo.all - idleFrom.all);
const [one, all] = [await measure(1), await measure(many)];
const efficiency = all.runsPerMinute / (many * one.runsPerMinute);

function judge(): string {
  if (efficiency >= target) return 'reached';
  if (cpuBusyBefore > 0.2) return 'inconclusive: the machine was busy with something else';
  return all.cpuBusy >= saturated ? 'the cores are the limit' : 'missed';
}
const report = { cores: availableParallelism(), calls, cpuBusyBefore, one, all, efficiency, target, result: judge() };
console.log(JSON.stringify(report, (_key, value) => (typeof value === 'number' ? Number(value.toFixed(2)) : value), 2));
process.exitCode = /reached|limit/.test(report.result) ? 0 : 1;
