import { compile } from './compile.js';
import { installDependencies } from './dependencies.js';
import { installServers } from './servers.js';
import { forAllTests, forFastTests, forQuickPages, installRustTools, installSystemPackages, onPath } from './system.js';

installDependencies();
compile();
await installSystemPackages(process.argv.includes('--fast') ? forFastTests : forAllTests, {
  unattended: process.argv.includes('--unattended'),
});
if (process.argv.includes('--unattended')) {
  // By itself, since only Debian has it.
  if (onPath('apt-get')) await installSystemPackages(forQuickPages, { unattended: true });
  installRustTools();
  await installServers();
}
