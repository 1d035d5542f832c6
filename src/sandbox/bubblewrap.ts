import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { availableParallelism, release } from 'node:os';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { openBox, type Place, systemPath } from './box.js';
import { keeper as keep } from './keeper.js';
import { folderBytes, MiB, namespaceMeter } from './limits.js';
import type { BoxSetup, Limits, Sandbox } from './sandbox.js';
import { scriptCommand } from './script.js';
import { readableMounts, readablePaths, standIns, systemMounts } from './system-files.js';

export interface Bubblewrap {
  /** `spare-user` needs root, and gives each box a user id of its own: the kernel caps no process count for root. */
  identity: 'spare-user' | 'user-namespace';
  /** bubblewrap can size a tmpfs from version 0.7. */
  sizesTmpfs: boolean;
}

const scratch = '/tmp/surefoot-box';
const original = '/run/surefoot-project';
const writable = ['/dev/shm', '/tmp'];

export function bubblewrapSandbox(how: Bubblewrap): Sandbox {
  return { name: 'bubblewrap', open: (setup) => openBox(setup, (limits) => build(how, setup, limits)) };
}

async function build(how: Bubblewrap, setup: BoxSetup, limits: Limits): Promise<Place> {
  const uid = how.identity === 'spare-user' ? randomInt(0x7000_0000, 0x7ffe_0000) : 1000;
  const etc = Object.entries(standIns(uid, `${scratch}/home`));
  // A little over the cap, so that the meter sees it passed and the keeper still has room to work.
  const room = (setup.project ? await folderBytes(setup.project) : 0) + limits.diskBytes + MiB;
  const size = how.sizesTmpfs ? ['--size', String(Math.ceil(room))] : [];
  const args = [
    ...['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    ...['--hostname', 'surefoot', '--die-with-parent', '--new-session', '--info-fd', '3', '--chdir', '/'],
    ...['--dir', '/etc', '--dir', '/run', ...systemMounts(), '--proc', '/proc', '--dev', '/dev'],
    ...writable.flatMap((mount) => [...size, '--perms', '1777', '--tmpfs', mount]),
    ...etc.flatMap(([name]) => ['--symlink', `${scratch}/etc/${name}`, `/etc/${name}`]),
    ...readableMounts(readablePaths(setup.readable)),
    ...(setup.project ? ['--ro-bind', resolve(setup.project), original] : []),
    ...['--remount-ro', '/dev', '--remount-ro', '/', '--setenv', 'PATH', systemPath.join(':')],
    ...identity(how, String(uid)),
    ...scriptCommand(keep, { scratch, ownsAllProcesses: true }),
  ];
  const keeper = spawn('bwrap', args, {
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
  }) as ChildProcessWithoutNullStreams;
  let firstPid = 0;
  text(keeper.stdio[3] as Readable).then(
    (info) => (firstPid = Number(/"child-pid": *(\d+)/.exec(info)?.[1] ?? 0)),
    () => keeper.kill('SIGKILL'),
  );
  return {
    keeper,
    project: setup.project && original,
    scratch,
    tmp: '/tmp',
    files: Object.fromEntries(etc.map(([name, content]) => [`${scratch}/etc/${name}`, content])),
    prefix: kernelCaps(how, limits),
    meter: namespaceMeter(() => `/proc/${firstPid}/root`, writable, limits.memoryBytes),
    destroy: () => keeper.kill('SIGKILL'),
  };
}

function identity(how: Bubblewrap, uid: string): string[] {
  if (how.identity === 'user-namespace')
    return ['--unshare-user', '--uid', uid, '--gid', uid, '--cap-drop', 'ALL', '--'];
  // The spare user keeps one capability, to read what root mounted for it whatever the modes. Those mounts are read-only.
  const needed = ['CAP_SETUID', 'CAP_SETGID', 'CAP_SETPCAP', 'CAP_DAC_OVERRIDE'];
  const kept = ['--inh-caps', '--ambient-caps', '--bounding-set'].map((set) => `${set}=-all,+dac_override`);
  return [
    ...['--cap-drop', 'ALL', ...needed.flatMap((name) => ['--cap-add', name]), '--'],
    ...['setpriv', '--reuid', uid, '--regid', uid, '--clear-groups', '--securebits=+no_setuid_fixup', ...kept, '--'],
  ];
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
