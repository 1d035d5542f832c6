import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { execa } from 'execa';
import { SurefootError } from '../../core/error.js';
import { hashValue } from '../../core/hash.js';
import type { Files } from '../../core/snapshot.js';
import { buildOnce, scriptsIn } from '../environment.js';
import { foldersWith } from '../paths.js';
import { normalName } from './packages.js';
import { units } from './units.js';

export interface Interpreter {
  /** The real program, behind any shim or virtual environment. */
  executable: string;
  prefixes: string[];
  version: string;
  /** The folder of the standard modules. */
  library: string;
  /** The folders of its installed packages. */
  sites: string[];
}

const describe = `
import json, os, platform, sys
assert sys.version_info >= (3, 8)
real = os.path.realpath
prefixes = {f(p) for p in (sys.base_prefix, sys.base_exec_prefix) for f in (str, real)}
print(json.dumps({"executable": real(getattr(sys, "_base_executable", sys.executable)), "prefixes": sorted(prefixes), "library": os.path.dirname(os.__file__), "sites": [p for p in sys.path if p.endswith("-packages")], "version": platform.python_version()}))
`;

export async function findInterpreter(): Promise<Interpreter> {
  for (const name of ['python3', 'python']) {
    const { failed, stdout } = await execa(name, ['-I', '-c', describe], { reject: false, timeout: 60_000 });
    if (!failed) return JSON.parse(stdout);
  }
  throw new SurefootError('setup', 'Python 3.8 or later was not found on the PATH.', {
    hint: 'Install it, for example with "sudo apt install python3 python3-pip" or "brew install python".',
  });
}

/** The cache folder of this one interpreter: wheels that fit one Python do not fit another. */
export function homeOf(python: Interpreter, cacheDir: string): string {
  return join(cacheDir, 'python', `${python.version}-${hashValue(python.executable).slice(0, 8)}`);
}

/** An empty virtual environment. It offers both `python` and `python3`, and hides the packages that the host happens to have. */
export function bareEnvironment(python: Interpreter, home: string): Promise<string> {
  return buildOnce(join(home, 'bare'), async (draft) => {
    const { failed, all } = await execa(python.executable, ['-I', '-m', 'venv', '--without-pip', draft], {
      reject: false,
      all: true,
    });
    if (failed) {
      throw new SurefootError('setup', `Python could not make a virtual environment: ${all}`, {
        hint: 'Install its venv module, for example with "sudo apt install python3-venv".',
      });
    }
  });
}

const listing = (dir: string): string[] => (existsSync(dir) ? readdirSync(dir) : []);

/** The packages among the names in a site-packages folder, with their versions. */
export function versionsIn(names: string[]): Map<string, string> {
  const found = names.map((name) => /^(.+?)-(\d[^-]*)(?:-py[\d.]+)?\.(?:dist|egg)-info$/.exec(name));
  return new Map(found.flatMap((match) => (match ? [[normalName(match[1] ?? ''), match[2] ?? '']] : [])));
}

/** Poetry keeps an environment outside the project, under a name that holds a hash of the project's folder. */
function poetryEnvironments(dir: string): string[] {
  const caches =
    process.platform === 'darwin'
      ? join(homedir(), 'Library/Caches')
      : (process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'));
  const home =
    process.env.POETRY_VIRTUALENVS_PATH ??
    join(process.env.POETRY_CACHE_DIR ?? join(caches, 'pypoetry'), 'virtualenvs');
  const hash = createHash('sha256').update(dir).digest('base64url').slice(0, 8);
  return listing(home)
    .filter((name) => name.includes(`-${hash}-py`))
    .map((name) => join(home, name));
}

/**
 * The project's virtual environment, or the active one, or else the packages of the Python on the PATH.
 * Nothing in the project's own environment is run here, outside the sandbox.
 */
export function usersEnvironment(
  host: Interpreter,
  live: string,
  files: Files,
): { venv?: string; version: string; packages: Map<string, string>; has(name: string): boolean } {
  const roots = [...new Set(['.', ...foldersWith(files, [...units.manifests, 'requirements.txt'])])];
  const own = roots
    .flatMap((root) => ['.venv', 'venv', 'env'].map((name) => posix.join(root, name)))
    .filter((path) => !files.has(`${path}/pyvenv.cfg`));
  const venv = [
    ...own.map((path) => join(live, path)),
    ...roots.flatMap((root) => poetryEnvironments(join(live, root))),
    process.env.VIRTUAL_ENV,
  ].find((each) => each && existsSync(join(each, 'pyvenv.cfg')) && existsSync(join(each, 'bin/python3')));
  const settings = venv ? readFileSync(join(venv, 'pyvenv.cfg'), 'utf8') : '';
  const [, version = host.version] = /^version(?:_info)? = (\d+\.\d+(?:\.\d+)?)/m.exec(settings) ?? [];
  const sites = venv ? listing(join(venv, 'lib')).map((name) => join(venv, 'lib', name, 'site-packages')) : host.sites;
  const entries = sites.flatMap(listing);
  const packages = versionsIn(entries);
  // A package that is imported under another name than its own is known by its folder.
  const names = new Set([...packages.keys(), ...entries.map((entry) => normalName(entry.replace(/\..*/, '')))]);
  return { venv, version, packages, has: (name) => names.has(normalName(name)) };
}

/** A box has its environment already, so `uv run X` and `poetry run X` there are just X. */
const runOnly = `[ "$1" = run ] || { echo "Only 'run' works in this sandbox: the packages are installed already." >&2; exit 1; }
shift
while :; do case "$1" in --extra|--group|--with|--python|-p|--package) shift 2;; -m) set -- python3 "$@";; -*) shift;; *) break;; esac; done
case "$1" in *.py) exec python3 "$@";; esac
exec "$@"`;

/** Runs a command with a display of its own, where the machine has Xvfb. */
const withScreen = `export SDL_AUDIODRIVER=dummy
command -v Xvfb > /dev/null || { export SDL_VIDEODRIVER=dummy; exec "$@"; }
number=$(mktemp -u) && mkfifo "$number"
Xvfb -displayfd 1 -screen 0 1280x1024x24 -nolisten tcp -nolisten unix -noreset > "$number" 2> /dev/null &
trap "kill $!; rm $number" EXIT
read -r display < "$number"
DISPLAY=":$display" "$@"`;

export const shimsIn = (home: string): Promise<string> =>
  scriptsIn(home, { uv: runOnly, poetry: runOnly, 'with-screen': withScreen });
