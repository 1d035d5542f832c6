import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import type { Exit } from '../../sandbox/sandbox.js';
import { environmentOf, install } from '../environment.js';
import type { Environment, Project, Toolchain } from '../language.js';
import { watchFolder } from '../language.js';
import { foldersWith } from '../paths.js';
import { ownFrames } from '../problems.js';
import { bareEnvironment, findInterpreter, homeOf, type Interpreter } from './interpreter.js';
import { packagesFolder, pipInstaller } from './pip.js';
import { startArguments } from './project.js';
import { openPyright } from './pyright.js';
import { staticErrors } from './static-errors.js';
import { runTests } from './tests.js';
import { units } from './units.js';

const boxVariables = {
  PYTHONDONTWRITEBYTECODE: '1',
  PYTHONHASHSEED: '0',
  PYTHONUTF8: '1',
  PYTHONUNBUFFERED: '1',
  PYGAME_HIDE_SUPPORT_PROMPT: '1',
};

/**
 * The project's virtual environment, or the active one, or else the packages of the Python on the PATH.
 * Nothing in the project's own environment is run here, outside the sandbox.
 */
async function usersEnvironment(
  host: Interpreter,
  bare: string,
  live: string,
  { dir, files }: Project,
): Promise<Environment> {
  const roots = [...new Set(['.', ...foldersWith(files, units.manifests)])];
  const own = roots
    .flatMap((root) => ['.venv', 'venv', 'env'].map((name) => posix.join(root, name)))
    .filter((path) => !files.has(`${path}/pyvenv.cfg`));
  const venv = [...own.map((path) => join(live, path)), process.env.VIRTUAL_ENV].find(
    (each) => each && existsSync(join(each, 'pyvenv.cfg')) && existsSync(join(each, 'bin/python3')),
  );
  const PYTEST_ADDOPTS = '-rfE --tb=short --maxfail=0 --continue-on-collection-errors';
  const shared: Environment = {
    project: dir,
    env: { ...boxVariables, PYTEST_ADDOPTS, COLUMNS: '200' },
    // An editable install points at the user's folder, which a box cannot see.
    searched: (cwd) => ({
      PYTHONPATH: [watchFolder, ...[...new Set([cwd, ...roots])].flatMap((root) => [root, posix.join(root, 'src')])]
        // A src folder that is a package itself is imported by that name.
        .filter((root) => !root.endsWith('src') || !files.has(`${root}/__init__.py`)),
    }),
  };
  if (!venv)
    return { ...shared, readable: [...host.prefixes, bare], path: [dirname(host.executable), join(bare, 'bin')] };
  const [, prefix, version] = /^(.+)\/bin\/(python3\.\d+)$/.exec(realpathSync(join(venv, 'bin/python3'))) ?? [];
  const installation = prefix && existsSync(join(prefix, 'lib', version ?? '', 'os.py')) ? [prefix] : [];
  return { ...shared, readable: [venv, ...installation], path: [join(venv, 'bin')] };
}

export async function openToolchain(cacheDir: string): Promise<Toolchain> {
  const python = await findInterpreter();
  const home = homeOf(python, resolve(cacheDir));
  const pip = pipInstaller(python, home);
  const pyright = openPyright(python.version.split('.', 2).join('.'));
  return {
    description: `Python ${python.version}`,
    install: (packages, signal) => install(pip, packages, signal),
    async boxSetup(project) {
      const { dir, packages, live } = project;
      const bare = await bareEnvironment(python, home);
      if (live) return usersEnvironment(python, bare, live, project);
      const environment = await environmentOf(pip, packages);
      const site = environment ? [join(environment, packagesFolder)] : [];
      return {
        project: dir,
        readable: [...new Set([...python.prefixes, dirname(python.executable), bare, ...site])],
        path: [bare, ...site].map((folder) => join(folder, 'bin')),
        env: { ...boxVariables, ...(site[0] && { PYTHONPATH: site[0] }) },
        searched: () => ({ PYTHONPATH: [watchFolder] }),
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

/** Reads the last traceback. Tk and web frameworks print one and carry on, so the exit code is not asked. */
function crash({ stderr }: Exit, files: Files): ReturnType<Toolchain['crash']> {
  let frames: { path: string; line: number }[] = [];
  let found: ReturnType<Toolchain['crash']> = null;
  for (const raw of stderr.split(/\r?\n/)) {
    // An exception group's traceback has a margin.
    const line = raw.replace(/^ {2,8}\| /, '');
    const frame = /^ {2}File "([^"]+)", line (\d+)/.exec(line);
    if (frame) frames.push({ path: frame[1] ?? '', line: Number(frame[2]) });
    const name = frames.length > 0 ? /^([A-Za-z_][\w.<>]*)(?::|$)/.exec(line)?.[1] : undefined;
    if (name) {
      found = { errorType: name.split('.').at(-1) ?? name, locations: ownFrames(frames.reverse(), files) };
      frames = [];
    }
  }
  return found;
}
