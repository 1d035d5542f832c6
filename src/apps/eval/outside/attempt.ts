import { once } from 'node:events';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isError, SurefootError } from '../../../core/error.js';
import type { Model } from '../../../core/model.js';
import type { Blobs, Snapshot } from '../../../core/snapshot.js';
import { ignoredIn } from '../../../project/ignore.js';
import { checkPath } from '../../../project/paths.js';
import { inScratch } from '../../../project/scratch.js';
import { openWorkspace } from '../../../project/workspace.js';
import { openSandbox } from '../../../sandbox/open.js';
import type { Box } from '../../../sandbox/sandbox.js';
import { languageFor } from '../../../toolchains/index.js';
import type { EvalJob } from '../arms.js';
import type { Attempt } from '../assess.js';
import type { OutsideAgent } from './agent.js';
import { openCounter } from './counter.js';

const longestMs = 30 * 60_000;

/** Runs the agent on one task, in a box that reaches nothing but the model. Its own "done" counts as `passed`. */
export async function attemptOutside(
  agent: OutsideAgent,
  { run, requirement, base = {}, definition: { settings }, out }: EvalJob,
  model: Model,
  blobs: Blobs,
  signal: AbortSignal,
): Promise<Attempt> {
  const workspace = openWorkspace(blobs);
  const start = await workspace.write({}, Object.entries(base));
  const sandbox = await openSandbox(settings.sandbox);
  const counter = await openCounter(model, settings, signal);
  const url = `http://${counter.address}/v1`;
  const setup = {
    readable: agent.reads,
    path: agent.reads.map((folder) => join(folder, 'bin')),
    home: { 'task.txt': requirement },
    env: {
      ...agent.env,
      ...{ OPENAI_BASE_URL: url, OPENAI_API_BASE: url, OPENAI_API_KEY: counter.key },
      ...{ TASK_FILE: '~/task.txt', MODEL_WINDOW: String(model.profile.window) },
      ENTRY_FILE: languageFor(settings.language ?? 'python').entry,
    },
    network: { hosts: [counter.address] },
    limits: { timeMs: settings.maxTimeMs ?? longestMs },
  };

  async function work(box: Box): Promise<Attempt> {
    const began = Date.now();
    const running = await box.start({ argv: ['sh', '-c', agent.command], stdin: '' });
    const exit = await Promise.race([running.exited, once(counter.ended, 'abort').then(() => running.stop())]);
    const durationMs = Date.now() - began;
    signal.throwIfAborted();
    const { usage, calls, ended } = counter;
    if (ended.aborted && !isError(ended.reason, 'budget')) throw ended.reason;
    const printed = exit.stdout + exit.stderr;
    const capped = ended.aborted || exit.limit === 'time';
    // That says nothing about the agent's skill.
    if (usage.calls === 0 && !capped)
      throw new SurefootError('setup', `The agent ended without calling the model:\n${printed.slice(-1000).trim()}`, {
        hint: 'Check its "command" and "reads", and that it takes the server from OPENAI_BASE_URL.',
      });
    const snapshot = await workspace.write(start, await changesIn(box));
    await keep(snapshot, printed, calls);
    const isDone = !capped && exit.code === 0 && printed.includes(agent.done ?? '');
    const stop = capped ? ({ kind: 'budget' } as const) : undefined;
    const verdict = isDone ? 'passed' : 'unproven';
    return { run, usage, durationMs, stop, verdict, model: model.profile.spec, report: { snapshot, packages: [] } };
  }

  async function keep(snapshot: Snapshot, printed: string, calls: unknown[]): Promise<void> {
    await rm(out, { recursive: true, force: true });
    await mkdir(out, { recursive: true });
    await workspace.checkout(snapshot, out);
    await writeFile(`${out}.log`, printed);
    await writeFile(`${out}.calls.jsonl`, calls.map((call) => `${JSON.stringify(call)}\n`).join(''));
  }

  return inScratch(async (project) => {
    await workspace.checkout(start, project);
    const box = await sandbox.open({ ...setup, project, signal });
    return work(box).finally(box.close);
  }).finally(counter.close);
}

/** What the agent wrote, less caches and its own hidden notes. */
async function changesIn(box: Box): Promise<[string, Uint8Array | null][]> {
  const changes = await box.changes((paths) => {
    const litter = ignoredIn(new Map(), paths);
    return paths.filter((path) => !litter.has(path) && !path.startsWith('.') && 'path' in checkPath(path));
  });
  return changes.map((change) => [change.path, change.kind === 'file' ? change.bytes : null]);
}
