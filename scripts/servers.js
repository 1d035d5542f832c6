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
  pgbouncer: () => onPath('pgbouncer') || existsSync('/usr/sbin/pgbouncer'),
  prometheus: () => onPath('prometheus'),
};

/** By folder, each program with its package. */
const fromCondaForge = {
  servers: { weed: 'seaweedfs', 'docker-compose': 'docker-compose' },
  ollama: { ollama: 'ollama=*=cpu*' },
};

/** What the tests of workers and providers start. test/support/services.ts looks in the same places. */
export async function installServers() {
  if (onPath('apt-get')) await installSystemPackages(fromDebian, { unattended: true });
  for (const [folder, packages] of Object.entries(fromCondaForge)) {
    const prefix = join(root, 'node_modules/.cache/surefoot', folder);
    const missing = Object.keys(packages).filter((name) => !onPath(name) && !existsSync(join(prefix, 'bin', name)));
    if (missing.length === 0) continue;
    if (!onPath('micromamba')) say(`Missing: ${missing.join(', ')}. With micromamba, they get installed.`);
    else if (!run(['micromamba', 'create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', ...Object.values(packages)]))
      say(`${missing.join(', ')} did not install; the errors are above.`);
  }
}
