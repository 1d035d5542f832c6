import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, say } from './shell.js';
import { installSystemPackages, onPath } from './system.js';

const fromDebian = {
  'redis-server': () => onPath('redis-server'),
  postgresql: () => onPath('initdb') || existsSync('/usr/lib/postgresql'),
  prometheus: () => onPath('prometheus'),
};

/** What the tests of workers start. test/support/services.ts looks in the same places. */
export async function installServers() {
  if (onPath('apt-get')) await installSystemPackages(fromDebian, { unattended: true });
  const prefix = join(root, 'node_modules/.cache/surefoot/servers');
  if (['weed', 'docker-compose'].every((name) => onPath(name) || existsSync(join(prefix, 'bin', name)))) return;
  if (!onPath('micromamba'))
    return say('SeaweedFS and docker-compose are missing. With micromamba, they get installed.');
  run(['micromamba', 'create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', 'seaweedfs', 'docker-compose']);
}
