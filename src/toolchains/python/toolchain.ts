import { dirname, join, resolve } from 'node:path';
import { environmentOf, install } from '../environment.js';
import type { Toolchain } from '../language.js';
import { crash } from './crash.js';
import { bareEnvironment, findInterpreter, homeOf } from './interpreter.js';
import { packagesFolder, pipInstaller } from './pip.js';
import { startArguments } from './project.js';
import { openPyright } from './pyright.js';
import { runTests } from './run-tests.js';
import { staticErrors } from './static-errors.js';

const boxVariables = {
  PYTHONDONTWRITEBYTECODE: '1',
  PYTHONHASHSEED: '0',
  PYTHONUTF8: '1',
  PYTHONUNBUFFERED: '1',
  PYGAME_HIDE_SUPPORT_PROMPT: '1',
};

export async function openToolchain(cacheDir: string): Promise<Toolchain> {
  const python = await findInterpreter();
  const home = homeOf(python, resolve(cacheDir));
  const pip = pipInstaller(python, home);
  const pyright = openPyright(python.version.split('.', 2).join('.'));
  return {
    description: `Python ${python.version}`,
    install: (packages, signal) => install(pip, packages, signal),
    async boxSetup({ dir, packages }) {
      const bare = await bareEnvironment(python, home);
      const environment = await environmentOf(pip, packages);
      const site = environment ? [join(environment, packagesFolder)] : [];
      return {
        project: dir,
        readable: [...new Set([...python.prefixes, dirname(python.executable), bare, ...site])],
        path: [bare, ...site].map((folder) => join(folder, 'bin')),
        env: { ...boxVariables, ...(site[0] && { PYTHONPATH: site[0] }) },
      };
    },
    // Pyright reads the standard library's stubs at its first check, which takes longer than its start.
    warm: () => void pyright.check([['main.py', 'import sys\nprint(sys.argv)\n']]).catch(() => undefined),
    staticErrors: ({ files }) => staticErrors(python, pyright, files),
    start: ({ files, entry }) => ['python3', ...startArguments(files, entry)],
    crash: (exit, { files }) => crash(exit, files),
    test: (box, _project, testFiles) => runTests(box, testFiles),
    close: pyright.close,
  };
}
