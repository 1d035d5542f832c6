import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { SurefootError } from '../core/error.js';
import { openChannel, type Supervision, supervise } from './channel.js';
import type { Request } from './keeper.js';
import { defaultLimits, type Meter, MiB } from './limits.js';
import type { Box, BoxSetup, Command, Exit, Limits, Running } from './sandbox.js';

/** A started keeper and the facts about where it lives. Each kind of sandbox makes one. */
export interface Place {
  keeper: ChildProcessWithoutNullStreams;
  /** The keeper's view of the project to copy; empty for none. */
  project: string;
  /** Holds the working folder and the home folder. */
  scratch: string;
  tmp: string;
  /** Written before anything runs. */
  files: Record<string, string>;
  /** Put before each command, to set the caps that the kernel enforces. */
  prefix: string[];
  meter: Meter;
  /** Ends everything without the keeper's help. */
  destroy(groups: number[]): void;
}

export const systemPath = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin', '/run/current-system/sw/bin'];
const maxReadBytes = 256 * MiB;

export async function openBox(setup: BoxSetup, build: (limits: Limits) => Promise<Place>): Promise<Box> {
  const { signal } = setup;
  signal?.throwIfAborted();
  if (setup.project && !(await stat(setup.project).catch(() => null))?.isDirectory()) {
    throw new SurefootError('usage', `The project folder ${setup.project} does not exist.`);
  }
  const given = Object.entries(setup.limits ?? {}).filter(([, value]) => value !== undefined);
  const limits: Limits = { ...defaultLimits, ...Object.fromEntries(given) };
  const place = await build(limits);
  const channel = openChannel(place.keeper);
  const [workDir, home] = [`${place.scratch}/project`, `${place.scratch}/home`];
  const groups = new Set<number>();
  const destroy = (): void => place.destroy([...groups]);
  const supervision: Supervision = { channel, meter: place.meter, limits, groups, destroy, projectBytes: 0 };
  const locale = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
  const env = {
    PATH: [...(setup.path ?? []), ...systemPath].join(':'),
    HOME: home,
    TMPDIR: place.tmp,
    USER: 'surefoot',
    LANG: locale,
    LC_ALL: locale,
    TZ: 'UTC',
    TERM: 'dumb',
    ...setup.env,
  };

  function ask(doing: string, request: Request): Promise<string | null> {
    return new Promise((done, fail) => {
      channel.send(request, (answer) => {
        if (answer.type === 'done') done(answer.data);
        else if (signal?.aborted) fail(signal.reason);
        else if (answer.type === 'error') fail(new SurefootError('setup', `Could not ${doing}: ${answer.message}`));
      });
    });
  }

  function inside(path: string): string {
    const full = resolve(workDir, path);
    if (full.startsWith(`${workDir}/`)) return full;
    throw new SurefootError('usage', `The path "${path}" is outside the working folder.`);
  }

  function launch(command: Command, stdin: string | null): Promise<Running> {
    signal?.throwIfAborted();
    const request: Request = {
      type: 'start',
      argv: [...place.prefix, ...command.argv],
      cwd: resolve(workDir, command.cwd ?? '.'),
      env: { ...env, ...command.env },
      stdin,
      outputBytes: limits.outputBytes,
    };
    return supervise(supervision, request, command.timeMs ?? limits.timeMs);
  }

  /** A command that was cut short by cancellation says nothing about the program. */
  function unlessCancelled(exit: Exit): Exit {
    signal?.throwIfAborted();
    return exit;
  }

  async function close(): Promise<void> {
    signal?.removeEventListener('abort', close);
    place.keeper.stdin.end();
    const lastResort = setTimeout(destroy, 5000);
    await channel.closed;
    clearTimeout(lastResort);
  }

  signal?.addEventListener('abort', close);
  try {
    await ask('open a sandbox', { type: 'prepare', project: place.project, workDir, home, files: place.files });
    supervision.projectBytes = await place.meter.diskBytes();
    signal?.throwIfAborted();
  } catch (error) {
    await close();
    throw error;
  }

  return {
    workDir,
    close,
    async start(command) {
      const running = await launch(command, command.stdin ?? null);
      return { ...running, stop: () => running.stop().then(unlessCancelled) };
    },
    run: async (command) => unlessCancelled(await (await launch(command, command.stdin ?? '')).exited),
    async read(path) {
      const data = await ask(`read ${path}`, { type: 'read', path: inside(path), maxBytes: maxReadBytes });
      return data === null ? null : Buffer.from(data, 'base64');
    },
    async write(path, content) {
      await ask(`write ${path}`, { type: 'write', path: inside(path), data: Buffer.from(content).toString('base64') });
    },
  };
}
