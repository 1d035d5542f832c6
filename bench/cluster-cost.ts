// What does a run of the default chain on a small Python task cost in CPU time, besides its model?
// Usage, on a quiet machine after `npm run build`: npx tsx bench/cluster-cost.ts [runs]
import { queueOptions } from '../src/apps/worker/options.js';
import '../src/papers/index.js';
import { showRun } from '../src/run/inspect.js';
import { build } from '../src/run/start/build.js';
import { startCluster } from '../test/support/services-cluster.js';
import { cpuSeconds } from './cluster-cpu.js';

const runs = Number(process.argv[2] ?? 10);
const transcript = (n: number): string => `$ python main.py ${n}\n${2 * n}\n`;
const tests = [0, 7, -3].map((n) => `\`\`\`\n# [1] ${n} is doubled\n${transcript(n)}\`\`\`\n`).join('\n');
const code = 'main.py\n```python\nimport sys\n\nprint(2 * int(sys.argv[1]))\n```\n';

const cluster = await startCluster({ fsync: true });
try {
  cluster.script.reply = (prompt) => (prompt.includes('write up to eight tests') ? tests : code);
  await cluster.startWorker();
  const { env, dir: cwd } = cluster;
  const run = async (): Promise<string> => {
    const requirement = `main.py prints twice its argument.\n\n${transcript(2)}`;
    const result = await build(requirement, { cwd, env, ...queueOptions(env) });
    if (result.verdict === 'passed') return result.run;
    throw new Error(`A run did not pass: ${result.stop?.message ?? result.report?.reason}`);
  };
  const { usage, report } = await showRun(await run(), cluster);
  const before = cpuSeconds();
  for (let n = 0; n < runs; n++) await run();
  const cpuSecondsPerRun = Number(((cpuSeconds().busy - before.busy) / runs).toFixed(2));
  console.log(JSON.stringify({ runs, calls: usage.calls, checks: report?.checks.length, cpuSecondsPerRun }));
} finally {
  await cluster.stop();
}
