import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { openStore } from '../../dist/journal/open.js';
import { startOpenAiServer } from '../../test/support/openai-server.ts';
import { replies, requirement } from './scenario.js';
import { median, surefoot } from './shared.js';

const reporter = fileURLToPath(new URL('usage.cjs', import.meta.url));

/** The journal says which step is asking, so the script holds whatever the prompts say. */
async function reply(store) {
  const [{ run }] = await store.runs({ limit: 1 });
  const { key } = (await store.events(run)).findLast(({ type }) => type === 'ask.started');
  const step = key.split('/').findLast((part) => part in replies);
  if (!step) throw new Error(`bench/speed/scenario.js has no reply for ${key}.`);
  return replies[step];
}

async function build(cwd, url) {
  const args = ['-r', reporter, surefoot, 'build', requirement, '-m', 'openai:scripted', '--base-url', url, '--json'];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, SUREFOOT_HOME: join(cwd, 'home') };
  const stdio = ['ignore', 'pipe', 'pipe', 'pipe'];
  const ended = await execa(process.execPath, args, { cwd, env, extendEnv: false, stdio });
  const { verdict, usage } = JSON.parse(ended.stdout);
  if (verdict !== 'passed') throw new Error(`The scripted run ended as ${verdict}, so its time says nothing.`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(ended.stdio[3]);
  const [seconds, cpu] = [ended.durationMs / 1000, (userCPUTime + systemCPUTime) / 1e6];
  return { seconds, cpu, megabytes: (maxRSS * 1024) / 1e6, calls: usage.calls };
}

export async function instantRuns(rounds) {
  const cwd = mkdtempSync(join(tmpdir(), 'surefoot-bench-'));
  const store = await openStore({ home: join(cwd, 'home') });
  const server = await startOpenAiServer(() => reply(store));
  try {
    const first = await build(cwd, server.url);
    const runs = [];
    for (let round = 0; round < rounds; round++) runs.push(await build(cwd, server.url));
    const [seconds, cpu] = [median(runs.map((run) => run.seconds)), median(runs.map((run) => run.cpu))];
    const megabytes = Math.max(first.megabytes, ...runs.map((run) => run.megabytes));
    return [
      {
        name: 'A whole run on an instant model',
        figure: `${seconds.toFixed(2)} s`,
        target: '4 s',
        met: seconds <= 4,
        basis: `${first.calls} calls; median of ${rounds}; ${cpu.toFixed(2)} s of CPU in Surefoot's process; the first run in a new home took ${first.seconds.toFixed(2)} s`,
      },
      {
        name: 'Memory, without the model and the language server',
        figure: `${megabytes.toFixed(0)} MB`,
        target: '200 MB',
        met: megabytes <= 200,
        basis: `the largest resident size of Surefoot's process in those ${rounds + 1} runs`,
      },
    ];
  } finally {
    await server.close();
    await store.close();
    rmSync(cwd, { recursive: true, force: true });
  }
}
