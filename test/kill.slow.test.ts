import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { seedFor } from '../src/core/hash.js';
import { listRuns } from '../src/index.js';
import { cases, doubler, doubling, wrongAbove } from './support/doubler.js';
import { startOpenAiServer } from './support/openai-server.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const trials = Number(process.env.KILL_TRIALS ?? 4);

function answer(prompt: string): string {
  if (prompt.includes('write up to eight tests')) return cases;
  if (prompt.includes('These tests fail')) return 'KEEP';
  return prompt.includes('Failed check') ? doubler : wrongAbove(10);
}

/** Builds to the end. `killAfter(n)` gives the delay after the nth request at which the process is killed. */
async function finish(killAfter: (request: number) => number | null) {
  const cwd = mkdtempSync(join(tmpdir(), 'surefoot-kill-'));
  const home = join(cwd, 'home');
  let child: ReturnType<typeof spawn>;
  let kills = 0;
  const server = await startOpenAiServer(({ messages }) => {
    const [delay, victim] = [killAfter(server.requests.length), child];
    if (delay !== null) setTimeout(() => victim.kill('SIGKILL'), delay);
    return answer(messages.map(({ content }) => content).join('\n'));
  });
  onTestFinished(async () => {
    await server.close();
    rmSync(cwd, { recursive: true });
  });

  let args = ['build', doubling, '--out', 'out', '--model', 'openai:scripted', '--base-url', server.url];
  for (;;) {
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, SUREFOOT_HOME: home, TMPDIR: cwd };
    child = spawn(process.execPath, [join(root, 'bin/surefoot.js'), ...args, '--json'], {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const [stdout, [, signal]] = await Promise.all([text(child.stdout!), once(child, 'exit')]);
    if (signal === null) {
      const git = (...words: string[]) => execFileSync('git', words, { cwd: join(cwd, 'out'), encoding: 'utf8' });
      const { report, usage } = JSON.parse(stdout);
      const result = { report, usage, history: git('log', '--format=%T %s'), status: git('status', '--short') };
      return { result, kills, requests: server.requests.length };
    }
    kills++;
    args = ['resume', (await listRuns({ home }))[0]!.run];
  }
}

test(`killed with -9 at seeded moments in ${trials} runs, each resumes to the undisturbed result`, {
  timeout: 120_000 * (trials + 1),
}, async () => {
  execFileSync(process.execPath, [join(root, 'scripts/build.js')]);
  const calm = await finish(() => null);
  expect(calm.result).toMatchObject({ report: { verdict: 'passed' }, usage: { calls: 4 }, status: '' });
  let kills = 0;
  for (let trial = 0; trial < trials; trial++) {
    const draw = (what: string) => seedFor(trial, what) / 2 ** 31;
    // Short delays land in a call; long ones in checks, commits and delivery.
    const run = await finish((request) => (request === 1 + (trial % 4) ? draw('delay') ** 2 * 900 : null));
    expect(run.result).toEqual(calm.result);
    expect(run.requests).toBeLessThanOrEqual(calm.requests + run.kills);
    kills += run.kills;
  }
  expect(kills).toBeGreaterThan(trials / 2);
});
