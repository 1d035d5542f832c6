import { existsSync, readFileSync } from 'node:fs';

/** Reads a file of the system; null if it is not there. */
type ReadSystem = (path: string) => string | null;

export const readSystem: ReadSystem = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : null);

export const wayOut = 'Or pass --sandbox none, which runs generated code with your own rights, files and network.';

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
