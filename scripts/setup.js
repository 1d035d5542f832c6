import { compile } from './compile.js';
import { installDependencies } from './dependencies.js';
import { installServers } from './servers.js';
import { forAllTests, forFastTests, installRustTools, installSystemPackages } from './system.js';

installDependencies();
compile();
await installSystemPackages(process.argv.includes('--fast') ? forFastTests : forAllTests, {
  unattended: process.argv.includes('--unattended'),
});
if (process.argv.includes('--unattended')) {
  installRustTools();
  await installServers();
}
