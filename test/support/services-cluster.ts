import '../../src/papers/index.js';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { queueOptions } from '../../src/apps/worker/options.js';
import type { Submission } from '../../src/apps/worker/queue.js';
import type { Recorded } from '../../src/core/events.js';
import type { RunResult } from '../../src/core/result.js';
import { build } from '../../src/run/start/build.js';
import type { RunOptions } from '../../src/run/start/options.js';
import { type ChatBody, startOpenAiServer } from './openai-server.js';
import { startPostgres, startRedis } from './services.js';

const cli = fileURLToPath(new URL('../../bin/surefoot.js', import.meta.url));

/** A request as the model's server saw it. Its reply carries `id`, so the journal shows which ones were recorded. */
export interface Call {
  id: number;
  at: number;
  /** The name in the requirement. */
  task: string;
  /** Differs between the calls of a run, and is the same when one is made again. */
  seed: unknown;
}

export interface WorkerProcess {
  pid: number;
  url: string;
  lines: Record<string, unknown>[];
  kill(signal: NodeJS.Signals): void;
  exited: Promise<number | undefined>;
}

export const requirementOf = (task: string): string =>
  `A JavaScript command for task ${task} that prints hello.\n\n$ node main.js\nhello\n`;

/** `calls - 1` discussions and then the code. */
function chainOf(calls: number): object {
  const talk = { kind: 'discuss', assistant: 'cto', solution: 'reply', gate: true, prompt: 'Plan: {{requirement}}' };
  const steps = Array.from({ length: calls - 1 }, (_, index) => ({ ...talk, name: `plan-${index}`, subtask: 'plan' }));
  const write = { kind: 'write', assistant: 'programmer', subtask: 'write', prompt: 'Write: {{requirement}}' };
  return { format: 1, name: 'light', deliver: 'latest', phases: [{ name: 'coding', steps: [...steps, write] }] };
}

/** Redis, PostgreSQL, a scripted model's server, and real workers as processes that share no folder. */
export async function startCluster({ calls: callsPerRun = 3, fsync = false } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'surefoot-cluster-'));
  const chain = join(dir, 'light.yaml');
  writeFileSync(chain, JSON.stringify(chainOf(callsPerRun)));
  const calls: Call[] = [];
  const script = {
    before: async (_call: Call): Promise<unknown> => undefined,
    reply: (_prompt: string): string => "main.js\n```js\nconsole.log('hello');\n```\n",
  };
  async function respond({ messages, seed }: ChatBody): Promise<string> {
    const task = /for task (\S+)/.exec(JSON.stringify(messages))?.[1] ?? '';
    const call = { id: calls.length, at: Date.now(), task, seed };
    calls.push(call);
    await script.before(call);
    return `Call ${call.id}.\n\n${script.reply(JSON.stringify(messages))}`;
  }
  const [redis, postgres, model] = await Promise.all([
    startRedis(),
    startPostgres({ fsync }),
    startOpenAiServer(respond),
  ]);
  const env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    SUREFOOT_HOME: join(dir, 'home'),
    SUREFOOT_QUEUE_URL: redis.url,
    SUREFOOT_DATABASE_URL: postgres.url,
  };
  const workers: WorkerProcess[] = [];

  async function startWorker(flags: string[] = [], more: NodeJS.ProcessEnv = {}): Promise<WorkerProcess> {
    const home = mkdtempSync(join(dir, 'worker-'));
    const args = [cli, 'worker', '--port', '0', '--model', 'openai:gpt-4.1', '--base-url', model.url, ...flags];
    const child = execa(process.execPath, args, {
      cwd: home,
      env: { ...env, SUREFOOT_HOME: home, TMPDIR: home, ...more },
      extendEnv: false,
      reject: false,
      buffer: false,
    });
    const exited = child.then(({ exitCode }) => exitCode);
    const worker: WorkerProcess = { pid: child.pid!, url: '', lines: [], kill: (signal) => child.kill(signal), exited };
    workers.push(worker);
    await new Promise<void>((ready, failed) => {
      createInterface({ input: child.stderr }).on('line', (text) => {
        const line = text.startsWith('{') ? JSON.parse(text) : { text };
        worker.lines.push(line);
        if (line.msg !== 'worker ready') return;
        worker.url = `http://127.0.0.1:${line.port}`;
        ready();
      });
      exited.then(() => failed(new Error(`The worker ended: ${JSON.stringify(worker.lines)}`)));
    });
    return worker;
  }

  async function stopWorkers(): Promise<void> {
    for (const worker of workers) worker.kill('SIGKILL');
    await Promise.all(workers.map(({ exited }) => exited));
  }

  return {
    ...{ dir, chain, env, redis, postgres, model, calls, script, workers, startWorker, stopWorkers },
    submit: (task: string, options: RunOptions = {}, submission: Submission = {}): Promise<RunResult> =>
      build(requirementOf(task), {
        ...{ cwd: dir, out: task, env, ...queueOptions(env, submission), ...options },
        settings: { chain, ...options.settings },
      }),
    async stop(): Promise<void> {
      await stopWorkers();
      await Promise.all([redis.stop(), postgres.stop(), model.close()]);
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** Holds a run's journal against the requests that the model's server got for it. */
export function audit(
  events: Recorded[],
  calls: Call[],
): { finishes: number; recorded: number; paidTwice: number; lostInFlight: number } {
  const asks = events.filter((event) => event.type === 'ask');
  const answered = asks.map(({ result }) => calls.find(({ id }) => result.text.includes(`Call ${id}.`))!);
  const unrecorded = calls.filter((call) => !answered.includes(call));
  const repeated = unrecorded.filter(({ seed, at }) =>
    answered.some((call, index) => call.seed === seed && at > asks[index]!.at),
  );
  return {
    finishes: events.filter(({ type }) => type === 'run.finished').length,
    recorded: asks.length,
    paidTwice: repeated.length + asks.length - new Set(asks.map(({ key }) => key)).size,
    lostInFlight: unrecorded.length - repeated.length,
  };
}
