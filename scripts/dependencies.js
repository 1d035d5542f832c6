import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, root, run, say } from './shell.js';

const installedLock = join(root, 'node_modules/.package-lock.json');
const packagesOf = (lock) => JSON.parse(readFileSync(lock, 'utf8')).packages;

function upToDate() {
  const installed = packagesOf(installedLock);
  return Object.entries(packagesOf(join(root, 'package-lock.json'))).every(
    ([path, { version, optional, devOptional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional || devOptional),
  );
}

export function installDependencies() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    fail(`Surefoot needs Node 20.19 or later, and this is ${process.version}. Get it from https://nodejs.org.`);
  }
  const fresh = !existsSync(installedLock);
  if (!fresh && upToDate()) return;
  say('Installing dependencies...');
  const verb = fresh ? ['ci'] : ['install', '--no-save'];
  // The compiler's and SQLite's binaries are optional packages, one for each platform.
  if (!run(['npm', ...verb, '--include=dev', '--include=optional', '--no-audit', '--loglevel=error'])) {
    fail('The dependencies did not install. Correct what npm reported above, then run the command again.');
  }
}
