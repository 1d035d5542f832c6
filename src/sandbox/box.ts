import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { SurefootError } from '../core/error.js';
import { connect, openChannel, type Supervision, supervise } from './channel.js';
import type { Request, Start } from './keeper.js';
import type { Taken } from './keeper-files.js';
import { defaultLimits, type Meter, MiB } from './limits.js';
import { type Gateway, openGateway } from './network.js';
import type { Box, BoxChange, BoxSetup, Command, Exit, Layer, Limits, Running } from './sandbox.js';
import { type Daemon, serviceDaemons } from './services.js';

/** A started keeper and the facts about where it lives. Each kind of sandbox makes one. */
export interface Place {
  keeper: ChildProcessWithoutNullStreams;
  /** The keeper's view of the project to copy; empty for none. */
  project: string;
  /** The keeper's view of the layers. It copies those that are not mounted already. */
  layers: Layer[];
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

export type Plan = BoxSetup & { limits: Limits; layers: Layer[]; readable: string[]; gateway: Gateway | null };

interface Builder {
  /** The box has a loopback of its own, so every port is free and no stranger can connect. */
  ownLoopback: boolean;
  build(plan: Plan): Promise<Place>;
}

export const systemPath = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin', '/run/current-system/sw/bin'];
const maxReadBytes = 256 * MiB;
const daemonStartMs = 60_000;

/** Where a layer lies in a box. */
export function placeOf({ at }: Pick<Layer, 'at'>, scratch: string): string {
  const root = `${scratch}/${at.startsWith('~/') ? 'home' : 'project'}`;
  const full = resolve(root, at.replace(/^~\//, ''));
  if (full.startsWith(`${root}/`)) return full;
  throw new SurefootError('usage', `The path "${at}" is outside the working folder.`);
}

export async function openBox(setup: BoxSetup, { ownLoopback, build }: Builder): Promise<Box> {
  setup.signal?.throwIfAborted();
  if (setup.project && !(await stat(setup.project).catch(() => null))?.isDirectory()) {
    throw new SurefootError('usage', `The project folder ${setup.project} does not exist.`);
  }
  const given = Object.entries(setup.limits ?? {}).filter(([, value]) => value !== undefined);
  const layers = (setup.layers ?? []).filter(({ from }) => existsSync(from));
  for (const layer of layers) placeOf(layer, '/box');
  const services = await serviceDaemons(setup.services ?? [], ownLoopback);
  const gateway = setup.network?.hosts.length ? await openGateway(setup.network, ownLoopback) : null;
  const additions = [...services, ...(gateway ? [gateway] : [])];
  const plan: Plan = {
    ...setup,
    limits: { ...defaultLimits, ...Object.fromEntries(given) },
    layers,
    gateway,
    readable: [setup, ...additions].flatMap(({ readable = [] }) => readable),
    env: Object.assign({}, setup.env, ...additions.map(({ env }) => env)),
    home: { ...setup.home, ...gateway?.home },
  };
  try {
    return await enter(plan, await build(plan), [...services, ...(gateway?.daemon ? [gateway.daemon] : [])]);
  } catch (error) {
    gateway?.close();
    throw error;
  }
}

async function enter(plan: Plan, place: Place, daemons: Daemon[]): Promise<Box> {
  const { signal, limits } = plan;
  const channel = openChannel(place.keeper);
  const [workDir, home] = [`${place.scratch}/project`, `${place.scratch}/home`];
  const groups = new Set<number>();
  const destroy = (): void => place.destroy([...groups]);
  const supervision: Supervision = {
    ...{ channel, meter: place.meter, limits, groups, destroy },
    ...{ projectBytes: 0, commands: { running: 0, started: 0 }, closed: false },
  };
  const locale = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
  const given = { PATH: [...(plan.path ?? []), ...systemPath].join(':'), ...plan.env };
  const env = {
    HOME: home,
    TMPDIR: place.tmp,
    USER: 'surefoot',
    LANG: locale,
    LC_ALL: locale,
    TZ: 'UTC',
    TERM: 'dumb',
    ...Object.fromEntries(
      Object.entries(given).map(([name, value]) => [name, value.replace(/(?<=^|[=: ])~(?=\/)/g, home)]),
    ),
  };
  const inside = (path: string): string => placeOf({ at: path.replace(/^~/, './~') }, place.scratch);

  function ask<Data>(doing: string, request: Request): Promise<Data> {
    return new Promise((done, fail) => {
      channel.send(request, (answer) => {
        if (answer.type === 'done') done(answer.data as Data);
        else if (signal?.aborted) fail(signal.reason);
        else if (answer.type === 'error') fail(new SurefootError('setup', `Could not ${doing}: ${answer.message}`));
      });
    });
  }

  function requestFor(command: Command, stdin: string | null): Start {
    signal?.throwIfAborted();
    return {
      type: 'start',
      argv: [...place.prefix, ...command.argv],
      cwd: resolve(workDir, command.cwd ?? '.'),
      env: { ...env, ...command.env },
      stdin,
      outputBytes: limits.outputBytes,
    };
  }

  const launch = (command: Command, stdin: string | null): Promise<Running> =>
    supervise(supervision, requestFor(command, stdin), command.timeMs ?? limits.timeMs);

  function startDaemon({ title, argv, ready }: Daemon): Promise<void> {
    let said = '';
    let timer: NodeJS.Timeout | undefined;
    return new Promise<void>((done, fail) => {
      const giveUp = (): void =>
        fail(signal?.reason ?? new SurefootError('setup', `${title} did not start in the sandbox: ${said.trim()}`));
      timer = setTimeout(giveUp, daemonStartMs);
      channel.send({ ...requestFor({ argv, cwd: home }, ''), outputBytes: 20_000, lasting: true }, (answer) => {
        if (answer.type === 'started') groups.add(answer.pid);
        else if (answer.type === 'stdout' || answer.type === 'stderr') said += Buffer.from(answer.data, 'base64');
        else giveUp();
        if (ready.test(said)) done();
      });
    }).finally(() => clearTimeout(timer));
  }

  /** A command that was cut short by cancellation says nothing about the program. */
  function unlessCancelled(exit: Exit): Exit {
    signal?.throwIfAborted();
    return exit;
  }

  async function close(): Promise<void> {
    signal?.removeEventListener('abort', close);
    supervision.closed = true;
    place.keeper.stdin.end();
    const lastResort = setTimeout(destroy, 5000);
    await channel.closed;
    clearTimeout(lastResort);
    plan.gateway?.close();
  }

  signal?.addEventListener('abort', close);
  try {
    const own = Object.entries(plan.home ?? {}).map(([path, text]) => [
      placeOf({ at: `~/${path}` }, place.scratch),
      text,
    ]);
    const files = { ...place.files, ...Object.fromEntries(own) };
    await ask('open a sandbox', { type: 'prepare', project: place.project, layers: place.layers, files });
    await Promise.all(daemons.map(startDaemon));
    supervision.projectBytes = await place.meter.diskBytes();
    signal?.throwIfAborted();
  } catch (error) {
    await close();
    throw error;
  }

  return {
    workDir,
    home,
    close,
    connect: (address) => connect(channel, address),
    async start(command) {
      const running = await launch(command, command.stdin ?? null);
      return { ...running, stop: () => running.stop().then(unlessCancelled) };
    },
    run: async (command) => unlessCancelled(await (await launch(command, command.stdin ?? '')).exited),
    async read(path) {
      const data = await ask<string | null>(`read ${path}`, {
        type: 'read',
        path: inside(path),
        maxBytes: maxReadBytes,
      });
      return data === null ? null : Buffer.from(data, 'base64');
    },
    async write(path, content, mode) {
      const data = Buffer.from(content).toString('base64');
      await ask(`write ${path}`, { type: 'write', path: inside(path), data, executable: mode?.executable });
    },
    remove: async (path) => ask(`remove ${path}`, { type: 'remove', path: inside(path) }),
    async changes(wanted = (paths) => paths) {
      const changed = await ask<string[]>('look through the working folder', { type: 'scan' });
      if (changed.length === 0) return [];
      const chosen = new Set(await wanted(changed));
      const paths = changed.filter((path) => chosen.has(path));
      return (await ask<Taken[]>('read the changed files', { type: 'take', paths })).map(decoded);
    },
  };
}

function decoded(taken: Taken): BoxChange {
  if (taken.kind !== 'file') return taken;
  const { data, ...file } = taken;
  return { ...file, bytes: Buffer.from(data, 'base64') };
}
