import { join } from 'node:path';
import { execa } from 'execa';
import { SurefootError } from '../../core/error.js';
import { hashValue } from '../../core/hash.js';
import { buildOnce } from '../environment.js';

export interface Interpreter {
  /** The real program, behind any shim or virtual environment. */
  executable: string;
  prefixes: string[];
  version: string;
  /** The folder of the standard modules. */
  library: string;
}

const describe = `
import json, os, platform, sys
assert sys.version_info >= (3, 8)
real = os.path.realpath
prefixes = {f(p) for p in (sys.base_prefix, sys.base_exec_prefix) for f in (str, real)}
print(json.dumps({"executable": real(getattr(sys, "_base_executable", sys.executable)), "prefixes": sorted(prefixes), "library": os.path.dirname(os.__file__), "version": platform.python_version()}))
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
