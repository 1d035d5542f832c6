import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { SurefootError } from '../core/error.js';

const programs = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store', '/run/current-system/sw'];

/** The parts of /etc that programs need in order to start. Everything else there stays hidden. */
const harmlessEtc =
  /^(alternatives|ld\.so\.(cache|conf|conf\.d)|ld-musl.*|fonts|mime\.types|os-release|protocols|services|python3[\d.]*|java-\d+-openjdk)$/;

/** bubblewrap's arguments that show the system's programs, read-only. */
export function systemMounts(): string[] {
  const etc = readdirSync('/etc').filter((name) => harmlessEtc.test(name));
  return [
    ...programs.flatMap((path) => {
      const found = lstatSync(path, { throwIfNoEntry: false });
      if (!found) return [];
      return found.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
    }),
    ...[...etc.map((name) => `/etc/${name}`), '/var/cache/fontconfig'].flatMap((path) => ['--ro-bind-try', path, path]),
  ];
}

const holds = (folder: string, path: string): boolean => folder === '/' || `${path}/`.startsWith(`${folder}/`);

/** Node and the paths that a box was given, under their own names and their real ones. */
export function readablePaths(given: string[] = []): string[] {
  const paths = [...nodeFiles(), ...given].flatMap((path) => [
    resolve(path),
    ...(existsSync(path) ? [realpathSync(path)] : []),
  ]);
  refuseHome(paths);
  return [...new Set(paths)];
}

export function refuseHome(paths: string[]): void {
  const wide = paths.find((path) => holds(path, homedir()));
  if (wide) {
    throw new SurefootError(
      'setup',
      `A tool is installed directly in ${wide}, so generated code would see your home folder.`,
      {
        hint: 'Install the interpreter or browser in a folder of its own.',
      },
    );
  }
}

/** bubblewrap's arguments for those of the paths that no other mount shows already. */
export function readableMounts(paths: string[]): string[] {
  return paths
    .filter((path) => !programs.some((folder) => holds(folder, path)))
    .filter((path) => !paths.some((other) => other !== path && holds(other, path)))
    .flatMap((path) => ['--ro-bind-try', path, path]);
}

/** What the keeper needs to run. Builds from conda and Homebrew keep libraries beside the executable. */
function nodeFiles(): string[] {
  const settings = Object.entries(process.config.variables);
  const linked = settings.some(([name, value]) => name.startsWith('node_shared') && value === true);
  return linked ? [process.execPath, resolve(process.execPath, '../../lib')] : [process.execPath];
}

/** Stand-ins for files of /etc that would tell of the host, by name. */
export function standIns(uid: number, home: string, hosts: string[]): Record<string, string> {
  return {
    passwd: `surefoot:x:${uid}:${uid}::${home}:/bin/sh\n`,
    group: `surefoot:x:${uid}:\n`,
    hosts: ['127.0.0.1 localhost surefoot', '::1 localhost', ...hosts, ''].join('\n'),
    'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files\n',
  };
}
