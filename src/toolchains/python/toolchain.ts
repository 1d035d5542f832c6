import { dirname, join, posix, resolve } from 'node:path';
import { SurefootError } from '../../core/error.js';
import type { Files } from '../../core/snapshot.js';
import type { Target } from '../../core/task.js';
import type { Exit } from '../../sandbox/sandbox.js';
import { environmentOf } from '../environment.js';
import { buildApp } from '../javascript/app.js';
import { scaffoldApp } from '../javascript/scaffold.js';
import type { Environment, Scaffold, Site, Toolchain } from '../language.js';
import { watchFolder } from '../language.js';
import { foldersWith } from '../paths.js';
import { brief } from '../printed.js';
import { ownFrames } from '../problems.js';
import { generatedIn, shell } from '../tool-box.js';
import { declared, pinnedNote } from './declared.js';
import {
  bareEnvironment,
  findInterpreter,
  homeOf,
  type Interpreter,
  shimsIn,
  usersEnvironment,
} from './interpreter.js';
import { opensWindow } from './paths.js';
import { installInto, packagesFolder, pipInstaller, withTool } from './pip.js';
import { commands, startArguments } from './project.js';
import { openPyright } from './pyright.js';
import { staticErrors } from './static-errors.js';
import { runTests } from './tests.js';
import { units } from './units.js';
import { foldersOf } from './venv.js';

const boxVariables = {
  PYTHONDONTWRITEBYTECODE: '1',
  PYTHONHASHSEED: '0',
  PYTHONUTF8: '1',
  PYTHONUNBUFFERED: '1',
  PYGAME_HIDE_SUPPORT_PROMPT: '1',
};

/** What makes the user's own packages, and the copy's code, importable in a box. */
function usersTools(host: Interpreter, bare: string, live: string, files: Files): Omit<Environment, 'project'> {
  const { venv } = usersEnvironment(host, live, files);
  const roots = ['.', ...foldersWith(files, units.manifests)];
  const shared: Omit<Environment, 'project'> = {
    env: { PYTEST_ADDOPTS: '-rfE --tb=short --maxfail=0 --continue-on-collection-errors', COLUMNS: '200' },
    // An editable install points at the user's folder, which a box cannot see.
    searched: (cwd) => ({
      PYTHONPATH: [watchFolder, ...[...new Set([cwd, ...roots])].flatMap((root) => [root, posix.join(root, 'src')])]
        // A src folder that is a package itself is imported by that name.
        .filter((root) => !root.endsWith('src') || !files.has(`${root}/__init__.py`)),
    }),
  };
  if (!venv) return { ...shared, readable: host.sites, path: [dirname(host.executable), join(bare, 'bin')] };
  return { ...shared, readable: foldersOf(venv), path: [join(venv, 'bin')] };
}

async function scaffold(python: Interpreter, cacheDir: string, target: Target, site: Site): Promise<Scaffold> {
  const files = new Map<string, string>();
  const stack = target.framework?.split(' ') ?? [];
  if (stack.includes('django')) {
    const made = await withTool(python, cacheDir, { tool: { name: 'django' }, dir: '' }, site, async (box) => {
      const { ok, output } = await shell(
        box,
        'mkdir app && "$PYTHON" -m django startproject config app && "$PYTHON" -m django --version',
      );
      if (!ok) throw new SurefootError('setup', `Django could not start a project: ${brief(output)}`);
      return (await generatedIn(box, 'app')).set('requirements.txt', `${pinnedNote}django==${output.trim()}\n`);
    });
    for (const [path, text] of made)
      files.set(
        path,
        text
          .replace(/^SECRET_KEY = .*/m, "SECRET_KEY = os.environ.get('SECRET_KEY', 'for development only')")
          .replace(/^(?=from pathlib)/m, 'import os\n'),
      );
  }
  const entry = stack.includes('django') ? 'manage.py' : target.entry;
  if (stack.some((name) => name !== 'django')) {
    const serve = `cd .. && ${commands(files, entry, []).run}`;
    for (const [path, text] of (await scaffoldApp(target, site, serve)).files) files.set(`frontend/${path}`, text);
  }
  return { files, entry, kind: 'server' };
}

export async function openToolchain(cacheDir: string): Promise<Toolchain> {
  const python = await findInterpreter();
  const home = homeOf(python, resolve(cacheDir));
  const pyright = openPyright(python.version.split('.', 2).join('.'));
  return {
    description: `Python ${python.version}`,
    scaffold: (target, site) => scaffold(python, cacheDir, target, site),
    install: (names, project, site) => installInto(python, cacheDir, names, project, site),
    lacking(names, live, files) {
      const { venv, has } = usersEnvironment(python, live, files);
      const needs = [...declared(files).keys()];
      const absent = (name: string): boolean => !has(name);
      return [
        ...new Set([
          ...names.filter((name) => absent(name) || needs.includes(name)),
          ...(venv ? [] : needs.filter(absent)),
        ]),
      ];
    },
    async boxSetup(project, site) {
      const { dir, files, packages, live } = project;
      const [bare, shims] = [await bareEnvironment(python, home), await shimsIn(home)];
      const environment = await environmentOf(pipInstaller(python, cacheDir, project), packages, site);
      const added = environment ? [join(environment, packagesFolder)] : [];
      const own = live ? usersTools(python, bare, live, files) : { path: [join(bare, 'bin')] };
      return {
        project: dir,
        readable: [
          ...new Set([...python.prefixes, dirname(python.executable), bare, shims, ...added, ...(own.readable ?? [])]),
        ],
        path: [shims, ...added.map((folder) => join(folder, 'bin')), ...(own.path ?? [])],
        env: { ...boxVariables, ...own.env, ...(added[0] && { PYTHONPATH: added[0] }) },
        searched: own.searched ?? (() => ({ PYTHONPATH: [watchFolder] })),
      };
    },
    ready: async (box, project) => (project.live ? undefined : buildApp(box, project)),
    // Pyright reads the standard library's stubs at its first check, which takes longer than its start.
    warm: () => void pyright.check([['main.py', 'import sys\nprint(sys.argv)\n']]).catch(() => undefined),
    staticErrors: ({ files }) => staticErrors(python, pyright, files),
    start: ({ files, entry }) =>
      entry === 'manage.py'
        ? ['sh', '-c', commands(files, entry, []).run ?? '']
        : ['python3', ...startArguments(files, entry)],
    crash: (exit, { files }) => crash(exit, files),
    test: (box, { files }, testFiles) => runTests(box, testFiles, opensWindow(files) ? ['with-screen'] : []),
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
