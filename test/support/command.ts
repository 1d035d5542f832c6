import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { cases, doubler, wrongAbove } from './doubler.js';
import { type Respond, startOpenAiServer } from './openai-server.js';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export function buildDist(): void {
  execFileSync(process.execPath, [join(root, 'scripts/build.js')]);
}

export function scratch(): string {
  const dir = mkdtempSync(join(tmpdir(), 'surefoot-command-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function filesUnder(dir: string): string[] {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

/** Takes the default chain through tests, a wrong program, a dispute and a repair. It goes by the prompt alone. */
export const repairingDoubler: Respond = ({ messages }) => {
  const prompt = messages.map(({ content }) => content).join('\n');
  if (prompt.includes('write up to eight tests')) return cases;
  if (prompt.includes('These tests fail')) return 'KEEP';
  return prompt.includes('Failed check') ? doubler : wrongAbove(10);
};

/** A scripted server for the length of the test, with the flags that choose it. */
export async function servedModel(respond: Respond, key?: string) {
  const server = await startOpenAiServer(respond, { key });
  onTestFinished(() => server.close());
  return { server, flags: ['--model', 'openai:scripted', '--base-url', server.url] };
}

interface Setup {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** The words that start Surefoot. By default, this checkout's. */
  launcher?: string[];
}

/** Surefoot as a real process, with its home in `cwd`. It leads a process group, as a job at a terminal does. */
export function startCommand(args: string[], { cwd, env, launcher }: Setup) {
  const [program = '', ...words] = launcher ?? [process.execPath, join(root, 'bin/surefoot.js')];
  const child = spawn(program, [...words, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, SUREFOOT_HOME: join(cwd, 'home'), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const said = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => (said[name] += text));
  }
  const ended = once(child, 'close').then(() => ({ ...said, code: child.exitCode, signal: child.signalCode }));
  return { child, ended };
}

function livingProcesses(): { pid: number; parent: number; command: string }[] {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8', maxBuffer: 2 ** 28 })
    .split('\n')
    .flatMap((line) => {
      const [, pid, parent, command] = /^ *(\d+) +(\d+) +[^Z ]\S* +(.*)/.exec(line) ?? [];
      return command ? [{ pid: Number(pid), parent: Number(parent), command }] : [];
    });
}

export function descendantsOf(ancestor: number | undefined): { pid: number; command: string }[] {
  const all = livingProcesses();
  const found = all.filter(({ parent }) => parent === ancestor);
  for (const { pid } of found) found.push(...all.filter(({ parent }) => parent === pid));
  return found;
}

export async function expectGone(processes: { pid: number }[]): Promise<void> {
  const left = () => livingProcesses().filter(({ pid }) => processes.some((one) => one.pid === pid));
  await expect.poll(left, { timeout: 60_000, interval: 500 }).toEqual([]);
}

/** All of a finished build that two runs with the same replies must share. */
export function outcomeOf(stdout: string) {
  const { report, usage, confidence, out } = JSON.parse(stdout);
  const git = (...words: string[]): string => execFileSync('git', words, { cwd: out, encoding: 'utf8' });
  return { report, usage, confidence, history: git('log', '--format=%T %s'), status: git('status', '--short') };
}
