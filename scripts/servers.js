import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, say } from './shell.js';
import { installSystemPackages, onPath } from './system.js';

const postgres = '/usr/lib/postgresql';
/** The client alone makes that folder too. */
const hasPostgres = () =>
  existsSync(postgres) && readdirSync(postgres).some((version) => existsSync(join(postgres, version, 'bin/initdb')));

const fromDebian = {
  'redis-server': () => onPath('redis-server'),
  postgresql: () => onPath('initdb') || hasPostgres(),
  prometheus: () => onPath('prometheus'),
};

/** What the tests of workers start. test/support/services.ts looks in the same places. */
export async function installServers() {
  if (onPath('apt-get')) await installSystemPackages(fromDebian, { unattended: true });
  const prefix = join(root, 'node_modules/.cache/surefoot/servers');
  if (['weed', 'docker-compose'].every((name) => onPath(name) || existsSync(join(prefix, 'bin', name)))) return;
  if (!onPath('micromamba'))
    return say('SeaweedFS and docker-compose are missing. With micromamba, they get installed.');
  if (!run(['micromamba', 'create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', 'seaweedfs', 'docker-compose']))
    say('SeaweedFS and docker-compose did not install; the errors are above.');
}
