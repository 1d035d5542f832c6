// Time and memory of an evaluation against a scripted server, by the number of tasks.
// node --expose-gc --import tsx bench/eval-scale.js [--full] 120 1200
// Without --full the programs are in a language that is never run, so that only the evaluation's own work is measured.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import '../src/papers/index.ts';
import { evaluate } from '../src/apps/eval/evaluate.ts';
import { startOpenAiServer } from '../test/support/openai-server.ts';

const { values, positionals } = parseArgs({ options: { full: { type: 'boolean' } }, allowPositionals: true });
const megabytes = (bytes) => Math.round(bytes / 1e5) / 10;

function task(number) {
  const common = { id: `print-${number}`, tier: `tier-${number % 40}`, requirement: `Print the number ${number}.` };
  const checks = [{ steps: [{ stdout: String(number) }] }];
  return values.full ? { ...common, language: 'python', checks } : { ...common, language: 'lua' };
}

const server = await startOpenAiServer(({ messages }) => {
  // The test server keeps every request, which is not the memory in question.
  server.requests.length = 0;
  server.headers.length = 0;
  return `\`\`\`\nprint(${/the number (\d+)/.exec(messages.at(-1).content)[1]})\n\`\`\``;
});

for (const count of positionals.length > 0 ? positionals.map(Number) : [120, 1200]) {
  const cwd = mkdtempSync(join(tmpdir(), 'surefoot-scale-'));
  writeFileSync(join(cwd, 'set.jsonl'), Array.from({ length: count }, (_, at) => JSON.stringify(task(at))).join('\n'));
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  let [done, heap, rss] = [0, 0, 0];
  const report = await evaluate(['set.jsonl'], {
    cwd,
    home: join(cwd, 'home'),
    env: { PATH: process.env.PATH },
    settings: {
      model: 'openai:scripted',
      baseUrl: server.url,
      chain: 'single',
      sandbox: values.full ? 'auto' : 'none',
    },
    jobs: 4,
    cache: true,
    metrics: false,
    onProgress({ type }) {
      if (type !== 'result' || ++done % 30 !== 0) return;
      rss = Math.max(rss, process.memoryUsage().rss);
      globalThis.gc?.();
      heap = Math.max(heap, process.memoryUsage().heapUsed);
    },
  });
  const { user, system } = process.cpuUsage(cpuBefore);
  const [{ n, passed, verdicts }] = report.arms;
  const seconds = {
    wall: Math.round(performance.now() - began) / 1000,
    cpu: Math.round((user + system) / 1000) / 1000,
  };
  console.log(JSON.stringify({ n, passed, verdicts, seconds, heapMb: megabytes(heap), rssMb: megabytes(rss) }));
  rmSync(cwd, { recursive: true, force: true });
  if (!report.complete) process.exitCode = 1;
}
await server.close();
