import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { messageOf, SurefootError } from '../core/error.js';
import { type Bubblewrap, bubblewrapSandbox, kernelCountsTasks } from './bubblewrap.js';
import { noSandbox } from './on-host.js';
import type { Sandbox } from './sandbox.js';
import { seatbeltSandbox } from './seatbelt.js';

type Search = { sandbox: Sandbox; detail: string } | { sandbox: null; detail: string; hint: string };

/** By the PATH that they were found on. A trial starts a whole box, and a worker or an evaluation opens many runs. */
const tried = new Map<string | undefined, Sandbox>();

/**
 * `auto` is this platform's sandbox, tried once before it is returned. It never falls back to `none`.
 * Its boxes reach `allowHosts`, except those that are given a network of their own, as for an install.
 */
export async function openSandbox(mode: 'auto' | 'none', allowHosts: string[] = []): Promise<Sandbox> {
  if (mode === 'auto' && allowHosts.length > 0) {
    const { name, open } = await openSandbox(mode);
    return { name, open: (setup) => open({ ...setup, network: setup.network ?? { hosts: allowHosts } }) };
  }
  if (process.platform === 'win32') throw new SurefootError('setup', windows.detail, { hint: windows.hint });
  if (mode === 'none') return noSandbox;
  const known = tried.get(process.env.PATH);
  if (known) return known;
  const found = await search();
  if (!found.sandbox) throw new SurefootError('setup', found.detail, { hint: found.hint });
  tried.set(process.env.PATH, found.sandbox);
  return found.sandbox;
}

/** What is in use, or why nothing is and how to get a sandbox. */
export async function diagnoseSandbox(): Promise<{ ok: boolean; detail: string; hint?: string }> {
  const { sandbox, ...found } = await search();
  return { ok: sandbox !== null, ...found };
}

const windows = {
  sandbox: null,
  detail: 'Surefoot cannot run programs on Windows itself.',
  hint: 'Run it inside WSL 2: `wsl --install`, then `sudo apt-get install bubblewrap` there.',
};

function missing(cause: string, advice: string): Search {
  return { sandbox: null, detail: `There is no sandbox for generated code: ${cause}`, hint: `${advice}\n${wayOut}` };
}

async function search(): Promise<Search> {
  if (process.platform === 'win32') return windows;
  if (process.platform === 'linux') return searchLinux();
  if (process.platform === 'darwin') return searchMacOS();
  return missing(`${process.platform} is not supported.`, 'Use Linux or macOS.');
}

async function searchMacOS(): Promise<Search> {
  const failure = await tryOut(seatbeltSandbox);
  if (failure === null)
    return { sandbox: seatbeltSandbox, detail: 'Seatbelt (untested; the loopback is shared with the host)' };
  return missing(
    `Seatbelt does not work here. ${failure}`,
    'It cannot start inside another sandbox: try a plain terminal.',
  );
}

async function searchLinux(): Promise<Search> {
  const [bwrap, prlimit] = await Promise.all([versionOf('bwrap'), versionOf('prlimit')]);
  if (!bwrap || !prlimit)
    return missing(`${bwrap ? 'prlimit' : 'bubblewrap'} is not installed.`, installAdvice(readSystem));
  const isAtLeast = (version: string): boolean => bwrap.localeCompare(version, 'en', { numeric: true }) >= 0;
  if (!isAtLeast('0.5')) return missing(`bubblewrap ${bwrap} is too old.`, 'Install version 0.5 or later.');
  // Root in a container may lack the right to change user, and still be allowed a user namespace.
  const identities =
    process.getuid?.() === 0 ? (['spare-user', 'user-namespace'] as const) : (['user-namespace'] as const);
  let failure: string | null = null;
  for (const identity of identities) {
    const how: Bubblewrap = { identity, sizesTmpfs: isAtLeast('0.7') };
    const sandbox = bubblewrapSandbox(how);
    failure = await tryOut(sandbox);
    if (failure !== null) continue;
    const weaker = [!kernelCountsTasks(how) && 'processes', !how.sizesTmpfs && 'disk'].filter(Boolean).join(' and ');
    return { sandbox, detail: `bubblewrap ${bwrap}${weaker && `; no kernel backstop for the cap on ${weaker}`}` };
  }
  return missing(`bubblewrap does not work here. ${failure}`, restrictionAdvice(readSystem));
}

async function versionOf(program: string): Promise<string | null> {
  const result = await promisify(execFile)(program, ['--version']).catch(() => null);
  return result?.stdout.match(/\d+\.[\d.]+/)?.[0] ?? null;
}

/** Null if a command runs; otherwise what went wrong. */
async function tryOut(sandbox: Sandbox): Promise<string | null> {
  try {
    const box = await sandbox.open({ project: '' });
    const exit = await box.run({ argv: ['true'] }).finally(box.close);
    return exit.code === 0 ? null : exit.stderr.trim();
  } catch (error) {
    return messageOf(error);
  }
}

/** Reads a file of the system; null if it is not there. */
type ReadSystem = (path: string) => string | null;

const readSystem: ReadSystem = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : null);

const wayOut = 'Or pass --sandbox none, which runs generated code with your own rights, files and network.';

const installers = [
  { family: /debian|ubuntu/, command: 'sudo apt-get install bubblewrap util-linux' },
  { family: /fedora|rhel|centos/, command: 'sudo dnf install bubblewrap util-linux' },
  { family: /arch/, command: 'sudo pacman -S bubblewrap util-linux' },
  { family: /suse/, command: 'sudo zypper install bubblewrap util-linux' },
  { family: /alpine/, command: 'sudo apk add bubblewrap util-linux' },
];

export function installAdvice(read: ReadSystem): string {
  const ids = (read('/etc/os-release') ?? '').match(/^ID(_LIKE)?=.*/gm)?.join(' ') ?? '';
  const installer = installers.find(({ family }) => family.test(ids));
  return installer ? `Install it: ${installer.command}.` : 'Install the packages bubblewrap and util-linux.';
}

const container =
  'This is a container, which must be allowed to create namespaces: start it with --security-opt seccomp=unconfined ' +
  '--security-opt apparmor=unconfined --security-opt systempaths=unconfined.';

/** The first sign that is found explains why bubblewrap is refused. */
const restrictions = [
  { file: '/.dockerenv', holds: /^/, advice: container },
  { file: '/run/.containerenv', holds: /^/, advice: container },
  {
    file: '/proc/sys/kernel/apparmor_restrict_unprivileged_userns',
    holds: /^1/,
    advice:
      'AppArmor restricts user namespaces here, as on Ubuntu 24.04. Allow them for bubblewrap: ' +
      "echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | " +
      'sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap',
  },
  {
    file: '/proc/sys/kernel/unprivileged_userns_clone',
    holds: /^0/,
    advice: 'User namespaces are switched off. Switch them on: sudo sysctl kernel.unprivileged_userns_clone=1',
  },
  {
    file: '/proc/sys/user/max_user_namespaces',
    holds: /^0/,
    advice: 'User namespaces are switched off. Switch them on: sudo sysctl user.max_user_namespaces=15000',
  },
  {
    file: '/proc/sys/kernel/osrelease',
    holds: /-Microsoft/,
    advice: 'WSL 1 has no namespaces. Convert this distribution: wsl --set-version <name> 2',
  },
];

export function restrictionAdvice(read: ReadSystem): string {
  const found = restrictions.find(({ file, holds }) => {
    const content = read(file);
    return content !== null && holds.test(content);
  });
  return (
    found?.advice ?? 'bubblewrap needs user namespaces. Check that `bwrap --unshare-all --ro-bind / / true` works.'
  );
}
