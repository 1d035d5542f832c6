import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { availableParallelism, release } from 'node:os';
import { resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { quote } from 'shell-quote';
import { isError } from '../core/error.js';
import { openBox, type Place, type Plan, placeOf, systemPath } from './box.js';
import { keeperCommand } from './keeper.js';
import { folderBytes, MiB, namespaceMeter } from './limits.js';
import { gatewayInBox } from './network.js';
import type { Box, BoxSetup, Layer, Limits, Sandbox } from './sandbox.js';
import { readableMounts, readablePaths, refuseHome, standIns, systemMounts } from './system-files.js';

export interface Bubblewrap {
  /** `spare-user` needs root, and gives each box a user id of its own: the kernel caps no process count for root. */
  identity: 'spare-user' | 'user-namespace';
  /** bubblewrap can size a tmpfs from version 0.7. */
  sizesTmpfs: boolean;
  /** False once this machine has refused what `prologue` does. Layers are then copied. */
  mounts?: boolean;
}

const scratch = '/tmp/surefoot-box';
const original = '/run/surefoot-project';
const writable = ['/dev/shm', '/tmp'];

export function bubblewrapSandbox(how: Bubblewrap): Sandbox {
  let mounts = how.mounts ?? true;
  const open = (setup: BoxSetup, mounts: boolean): Promise<Box> =>
    openBox(setup, { ownLoopback: true, build: (plan) => build({ ...how, mounts }, plan) });
  return {
    name: 'bubblewrap',
    async open(setup) {
      if (!mounts || !(setup.layers?.length || setup.network?.hosts.length)) return open(setup, false);
      try {
        return await open(setup, true);
      } catch (error) {
        if (!isError(error, 'setup')) throw error;
        const box = await open(setup, false);
        mounts = false;
        return box;
      }
    },
  };
}

async function build(how: Bubblewrap, setup: Plan): Promise<Place> {
  const { limits, gateway } = setup;
  const uid = how.identity === 'spare-user' ? randomInt(0x7000_0000, 0x7ffe_0000) : 1000;
  const etc = Object.entries(standIns(uid, `${scratch}/home`, gateway?.names ?? []));
  const sources = setup.layers.map(({ from }) => from);
  refuseHome(sources);
  const layers = setup.layers.map((layer, index) => ({
    from: `/run/surefoot-layers/${index}`,
    at: placeOf(layer, scratch),
  }));
  const copied = [...(setup.project ? [setup.project] : []), ...(how.mounts ? [] : sources)];
  const copies = await Promise.all(copied.map((folder) => folderBytes(folder)));
  // A little over the cap, so that the meter sees it passed and the keeper still has room to work.
  const room = copies.reduce((total, bytes) => total + bytes, limits.diskBytes + MiB);
  const size = how.sizesTmpfs ? ['--size', String(Math.ceil(room))] : [];
  const [node = '', , source = ''] = keeperCommand({ scratch, ownsAllProcesses: true });
  const options = [
    ...['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    ...['--hostname', 'surefoot', '--die-with-parent', '--new-session', '--info-fd', '3', '--chdir', '/'],
    ...['--dir', '/etc', '--dir', '/run', ...systemMounts(), '--proc', '/proc', '--dev', '/dev'],
    ...writable.flatMap((mount) => [...size, '--perms', '1777', '--tmpfs', mount]),
    ...etc.flatMap(([name]) => ['--symlink', `${scratch}/etc/${name}`, `/etc/${name}`]),
    ...readableMounts(readablePaths(setup.readable)),
    ...(setup.project ? ['--ro-bind', resolve(setup.project), original] : []),
    ...layers.flatMap(({ from }, index) => ['--ro-bind', sources[index] ?? '', from]),
    ...(setup.writable ?? []).flatMap((folder) => ['--bind', folder, folder]),
    ...(gateway ? ['--ro-bind', gateway.socket, gatewayInBox] : []),
    ...['--remount-ro', '/dev', '--remount-ro', '/', '--setenv', 'PATH', systemPath.join(':')],
    ...['--setenv', 'KEEPER', source],
  ];
  // `ps` in the box shows this command line, so the host's paths and the keeper's text are kept out of it.
  const args = ['--args', '4', ...identity(how, String(uid), layers), node, '-e', 'eval(process.env.KEEPER)'];
  const keeper = spawn('bwrap', args, {
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
  }) as ChildProcessWithoutNullStreams;
  (keeper.stdio[4] as Writable).on('error', () => keeper.kill('SIGKILL')).end(`${options.join('\0')}\0`);
  let firstPid = 0;
  text(keeper.stdio[3] as Readable).then(
    (info) => (firstPid = Number(/"child-pid": *(\d+)/.exec(info)?.[1] ?? 0)),
    () => keeper.kill('SIGKILL'),
  );
  return {
    keeper,
    project: setup.project && original,
    layers,
    scratch,
    tmp: '/tmp',
    files: Object.fromEntries(etc.map(([name, content]) => [`${scratch}/etc/${name}`, content])),
    prefix: kernelCaps(how, limits),
    meter: namespaceMeter(() => `/proc/${firstPid}/root`, writable, limits.memoryBytes),
    destroy: () => keeper.kill('SIGKILL'),
  };
}

/** The capabilities with which the box starts, and the commands that give them up before the keeper runs. */
function identity(how: Bubblewrap, uid: string, layers: Layer[]): string[] {
  const only = (names: string[]): string[] => [
    '--cap-drop',
    'ALL',
    ...names.flatMap((name) => ['--cap-add', `CAP_${name}`]),
    '--',
  ];
  const forMounts = ['SYS_ADMIN', 'NET_ADMIN', 'DAC_OVERRIDE', 'CHOWN', 'FOWNER'];
  if (how.identity === 'user-namespace') {
    const as = (id: string): string[] => ['--unshare-user', '--uid', id, '--gid', id];
    if (!how.mounts) return [...as(uid), ...only([])];
    const drop = ['unshare', `--map-user=${uid}`, `--map-group=${uid}`, '--'];
    return [...as('0'), ...only([...forMounts, 'SETFCAP']), ...prologue(layers, '0', ',userxattr'), ...drop];
  }
  // The spare user keeps one capability, to read what root mounted for it whatever the modes. Those mounts are read-only.
  const kept = ['--inh-caps', '--ambient-caps', '--bounding-set'].map((set) => `${set}=-all,+dac_override`);
  return [
    ...only(['SETUID', 'SETGID', 'SETPCAP', ...(how.mounts ? forMounts : ['DAC_OVERRIDE'])]),
    ...(how.mounts ? prologue(layers, uid, '') : []),
    ...['setpriv', '--reuid', uid, '--regid', uid, '--clear-groups', '--securebits=+no_setuid_fixup', ...kept, '--'],
  ];
}

/**
 * Mounts each layer as an overlay, and frees the low ports of the box's own loopback for the gateway. bubblewrap has
 * overlays only from version 0.11, which few systems have, and keeps their writes where no cap reaches.
 */
function prologue(layers: Layer[], owner: string, options: string): string[] {
  const store = (index: number): string => `${scratch}/layers/${index}`;
  const folders = layers.flatMap(({ at }, index) => [at, `${store(index)}/upper`, `${store(index)}/work`]);
  const lines = [
    quote(['mkdir', '-p', scratch, ...folders]),
    `chown -R ${owner}:${owner} ${scratch}`,
    ...layers.map(({ from, at }, index) => {
      const parts = `lowerdir=${from},upperdir=${store(index)}/upper,workdir=${store(index)}/work${options}`;
      return `mount -n -t overlay -o ${parts} overlay ${quote([at])}`;
    }),
    '{ echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start; } 2> /dev/null || true',
    'exec "$@"',
  ];
  return ['sh', '-ec', lines.join('\n'), 'sh'];
}

/** Whether the kernel counts a box's tasks apart from everything else of the user's. */
export function kernelCountsTasks(how: Bubblewrap): boolean {
  if (how.identity === 'spare-user') return true;
  return process.getuid?.() !== 0 && release().localeCompare('5.14', 'en', { numeric: true }) >= 0;
}

/** Node 24 reserves 512 MiB for each thread's compiled code, which the kernel counts as data though it is not used. */
const roomForThreads = Number.parseInt(process.versions.node, 10) > 20 ? (availableParallelism() + 16) * 512 * MiB : 0;

/**
 * Backstops for what can happen between two readings of the meter. They are wide, since the kernel counts threads as
 * processes, and stacks and untouched heap as data. A cap on address space would stop V8 and Chromium from starting.
 */
function kernelCaps(how: Bubblewrap, limits: Limits): string[] {
  return [
    'prlimit',
    '--core=0',
    `--fsize=${Math.ceil(limits.fileBytes)}`,
    `--data=${Math.ceil(limits.memoryBytes * 2 + 1024 * MiB + roomForThreads)}`,
    ...(kernelCountsTasks(how) ? [`--nproc=${limits.processes * 4 + 64}`] : []),
    '--',
  ];
}
