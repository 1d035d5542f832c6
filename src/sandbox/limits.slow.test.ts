import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { chmod, mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'rolldown';
import { afterAll, describe, expect, it } from 'vitest';
import { MiB } from './limits.js';
import type { Exit, Limits } from './sandbox.js';

const root = await mkdtemp(join(tmpdir(), 'surefoot-limits-'));
await chmod(root, 0o777);
afterAll(() => rm(root, { recursive: true }));
const driver = join(root, 'driver.mjs');
await build({
  input: join(import.meta.dirname, '../../test/support/sandbox-driver.ts'),
  platform: 'node',
  external: /^@anthropic-ai/,
  output: { file: driver },
});

const node = (code: string): string => `'${process.execPath}' -e '${code}'`;
const hold = (mib: number): string => node(`const held = Buffer.alloc(${mib * MiB}, 1); setTimeout(() => held, 20000)`);
const threads = (count: number, resourceLimits: string): string =>
  `for (let i = 0; i < ${count}; i++) new worker_threads.Worker("setTimeout(() => {}, 3000)", { eval: true, resourceLimits: ${resourceLimits} })`;

/** Every program ends by itself in the end, and `nap` is a sleep that can be told from any other on the machine. */
const cases: [name: string, line: string, limits: Partial<Limits>, limit: Exit['limit']][] = [
  ['ignores SIGTERM', 'trap "" TERM; nap', { timeMs: 300 }, 'time'],
  ['leaves a child holding stderr', 'nap &', {}, null],
  ['leaves a daemon', 'setsid nap & sleep 0.1', {}, null],
  ['prints without end', 'nap & yes | head -c 50000000; wait', { outputBytes: 1000 }, 'output'],
  ['fills memory', hold(300), { memoryBytes: 100 * MiB }, 'memory'],
  [
    'fills memory in several processes',
    `for i in 1 2 3; do ${hold(70)} & done; wait`,
    { memoryBytes: 160 * MiB },
    'memory',
  ],
  ['stays within a small memory cap', node('1'), { memoryBytes: 100 * MiB }, null],
  ['has a pool of idle threads', node(threads(16, '{}')), {}, null],
  ['starts many processes', 'for i in $(seq 40); do nap & done; wait', { processes: 10 }, 'processes'],
  ['writes a large file', 'exec head -c 4000000 /dev/zero > big', { fileBytes: MiB }, 'disk'],
  ['fills the disk', 'for i in $(seq 20); do head -c 500000 /dev/zero > $i; done; nap', { diskBytes: 2 * MiB }, 'disk'],
  [
    'fills its temporary folder and ends',
    'head -c 9000000 /dev/zero > $TMPDIR/a; true',
    { diskBytes: 2 * MiB },
    'disk',
  ],
  ['makes many empty files', 'seq 3000 | xargs touch; nap', { diskBytes: MiB }, 'disk'],
];

const nobody = 65534;
const settings: { mode: 'auto' | 'none'; who: string; uid?: number }[] = [
  { mode: 'auto', who: 'this user' },
  { mode: 'none', who: 'this user' },
  // Root can also try an ordinary user, if that user can reach Node.
  ...(process.getuid?.() === 0 && !process.execPath.startsWith('/root/')
    ? [{ mode: 'auto' as const, who: 'an ordinary user', uid: nobody }]
    : []),
];

describe.runIf(process.platform === 'linux').each(settings)('limits ($mode, $who)', ({ mode, uid }) => {
  function drive(
    line: string,
    limits: Partial<Limits>,
  ): { child: ChildProcess; exit(): Promise<Exit>; naps(): number } {
    const nap = `sleep 25.${randomInt(1e8, 1e9)}`;
    const job = { mode, setup: { project: '', limits }, command: { argv: ['sh', '-c', line.replaceAll('nap', nap)] } };
    const env = { PATH: process.env.PATH, TMPDIR: root, JOB: JSON.stringify(job) };
    const child = spawn(process.execPath, [driver], {
      env,
      uid,
      gid: uid,
      cwd: root,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const processes = (): string[] =>
      execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8', maxBuffer: 64 * MiB }).split('\n');
    return {
      child,
      exit: async () => JSON.parse(await text(child.stdout)),
      naps: () => processes().filter((args) => args === nap).length,
    };
  }

  it.each(cases)('a program that %s', async (_name, line, limits, limit) => {
    const run = drive(line, { timeMs: 15_000, ...limits });
    const exit = await run.exit();
    expect(exit.limit).toBe(limit);
    if (limit === null) expect(exit.code).toBe(0);
    if (limit === 'output') expect(exit.stdout).toHaveLength(1000);
    expect(run.naps()).toBe(0);
    expect(await readdir(root)).toEqual(['driver.mjs']);
  });

  it('leaves nothing when Surefoot is killed', async () => {
    const run = drive('trap "" TERM; setsid nap & nap', {});
    await expect.poll(run.naps, { timeout: 20_000 }).toBe(2);
    run.child.kill('SIGKILL');
    await expect.poll(run.naps, { timeout: 10_000 }).toBe(0);
    await expect.poll(() => readdir(root), { timeout: 10_000 }).toEqual(['driver.mjs']);
  });

  it.runIf(mode === 'auto')('has the kernel refuse tasks that the meter does not count', async () => {
    const small = threads(100, '{ stackSizeMb: 1, codeRangeSizeMb: 8 }');
    const exit = await drive(node(small), { processes: 2, memoryBytes: 4096 * MiB }).exit();
    expect(exit.stderr).toContain('EAGAIN');
  });
});
