import { compile } from './compile.js';
import { installDependencies } from './dependencies.js';
import { forRunning, installSystemPackages } from './system.js';

installDependencies();
compile();
await installSystemPackages(forRunning);

// npm runs scripts in the package's folder, but the user's paths are relative to where they typed the command.
process.chdir(process.env.INIT_CWD ?? '.');
await import('../bin/surefoot.js');
