// How much more do several workers get done than one, with a scripted model that takes a second a call?
// Usage, on a quiet machine after `npm run build`: npx tsx bench/cluster-scaling.ts [workers] [runs each] [calls a run]
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { query } from '../test/support/services.js';
import { type Cluster, startCluster } from '../test/support/services-cluster.js';
import { cpuSeconds } from './cluster-cpu.js';

const [many = 8, runsEach = 4, calls = 10] = process.argv.slice(2).map(Number);
const [target, saturated, callMs, sampleMs] = [0.85, 0.9, 1000, 250];

type Cpu = ReturnType<typeof cpuSeconds>;
const busyShare = (from: Cpu, to: Cpu): number => (to.busy - from.busy) / (to.all - from.all);

/** Each reading has the time, the CPU used, and for how long every core has been busy. */
function startMeter(): { read(): { ms: number; cpu: Cpu; saturatedMs: number }; stop(): void } {
  let last = { ms: performance.now(), cpu: cpuSeconds(), saturatedMs: 0 };
  const timer = setInterval(() => {
    const [ms, cpu] = [performance.now(), cpuSeconds()];
    last = { ms, cpu, saturatedMs: last.saturatedMs + (busyShare(last.cpu, cpu) >= saturated ? ms - last.ms : 0) };
  }, sampleMs);
  return { read: () => ({ ...last, ms: performance.now(), cpu: cpuSeconds() }), stop: () => clearInterval(timer) };
}

async function databaseBytes({ postgres }: Cluster): Promise<number> {
  const [row] = await query<{ size: string }>(postgres.url, 'select pg_database_size(current_database()) size');
  return Number(row?.size);
}

/**
 * The queue is never empty, and each worker's first and last run are not counted. All runs are equally long, so workers
 * that begin together also check their programs together, every time. With `spread` they begin across one run's length.
 */
async function measure(workers: number, spread: boolean) {
  const cluster = await startCluster({ calls, fsync: true });
  const meter = startMeter();
  try {
    const begun = new Set<string>();
    cluster.script.before = ({ task }) => {
      const delay = spread && !begun.has(task) && begun.size < workers ? (begun.size * calls * callMs) / workers : 0;
      begun.add(task);
      return sleep(callMs + delay);
    };
    const [worker] = await Promise.all(Array.from({ length: workers }, () => cluster.startWorker()));
    const runs = workers * runsEach;
    const tasks = Array.from({ length: runs + 2 * workers }, (_, index) => `run${index}`);
    const bytes = await databaseBytes(cluster);
    const ends: ReturnType<typeof meter.read>[] = [];
    await pLimit(2 * workers).map(tasks, async (task) => {
      const { verdict, stop, report } = await cluster.submit(task);
      if (verdict !== 'passed') throw new Error(`A run did not pass: ${stop?.message ?? report?.reason}`);
      ends.push(meter.read());
    });
    const [from, to] = [ends[workers - 1], ends[workers + runs - 1]];
    if (!from || !to) throw new Error('Give at least one worker and one run each.');
    const metrics = await (await fetch(`${worker?.url}/metrics`)).text();
    return {
      workers,
      runs,
      seconds: (to.ms - from.ms) / 1000,
      saturatedSeconds: (to.saturatedMs - from.saturatedMs) / 1000,
      runsPerMinute: (runs * 60_000) / (to.ms - from.ms),
      cpuBusy: busyShare(from.cpu, to.cpu),
      cpuSecondsPerRun: (to.cpu.busy - from.cpu.busy) / runs,
      databaseKbPerRun: ((await databaseBytes(cluster)) - bytes) / tasks.length / 1000,
      workerMb: Number(/^process_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]) / 1e6,
    };
  } finally {
    meter.stop();
    await cluster.stop();
  }
}

const idle = cpuSeconds();
await sleep(2_000);
const cpuBusyBefore = busyShare(idle, cpuSeconds());
const one = await measure(1, false);

/** The cores are the limit if all of them were busy for at least as long as the workers fell behind. */
function judged(all: typeof one): typeof one & { efficiency: number; result: string } {
  const efficiency = all.runsPerMinute / (many * one.runsPerMinute);
  const short = all.saturatedSeconds >= all.seconds - one.seconds ? 'the cores are the limit' : 'missed';
  const result = efficiency >= target ? 'reached' : short;
  return { ...all, efficiency, result: cpuBusyBefore > 0.2 ? 'inconclusive: the machine was busy' : result };
}
const [spread, inStep] = [judged(await measure(many, true)), judged(await measure(many, false))];
const report = { cores: availableParallelism(), calls, cpuBusyBefore, target, one, spread, inStep };
console.log(JSON.stringify(report, (_key, value) => (typeof value === 'number' ? Number(value.toFixed(2)) : value), 2));
process.exitCode = [spread, inStep].every(({ result }) => /reached|limit/.test(result)) ? 0 : 1;
