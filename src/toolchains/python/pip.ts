import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { SurefootError } from '../../core/error.js';
import type { Installer } from '../environment.js';
import { brief } from '../printed.js';
import type { Interpreter } from './interpreter.js';
import { isValidName, normalName } from './packages.js';

export const packagesFolder = 'site-packages';

export function pipInstaller(python: Interpreter, home: string): Installer {
  const pip = async (args: string[], cwd: string, signal?: AbortSignal): Promise<{ failed: boolean; all: string }> =>
    execa(python.executable, ['-m', 'pip', ...args, '--disable-pip-version-check', '--no-input', '--retries=2'], {
      cwd,
      env: { PIP_REQUIRE_VIRTUALENV: 'false', PIP_USER: 'false' },
      reject: false,
      all: true,
      timeout: 900_000,
      cancelSignal: signal,
    });
  return {
    root: join(home, 'environments'),
    isValidName,
    async fetch(packages, dir, signal) {
      const target = join(dir, packagesFolder);
      const specs = packages.map(({ name, version }) => (version ? `${name}==${version}` : name));
      // A source package runs its own code to be built, so only wheels are taken.
      const { failed, all } = await pip(['install', '--only-binary=:all:', '--target', target, ...specs], dir, signal);
      if (failed) throw new SurefootError('setup', failureOf(all));
      const versions = new Map(
        (await readdir(target)).flatMap((folder) => {
          const [, name, version] = /^(.+)-([^-]+)\.dist-info$/.exec(folder) ?? [];
          return name && version ? [[normalName(name), version] as const] : [];
        }),
      );
      return Object.fromEntries(packages.map(({ name }) => [name, versions.get(normalName(name)) ?? '']));
    },
    async isUnknown(name, signal) {
      // An install fails in the same words for a missing package, a missing wheel and a lost network; the index's log differs.
      const { failed, all } = await pip(['index', 'versions', '-vv', name], home, signal);
      const refusals = all.match(/Could not fetch URL .*/g) ?? [];
      return failed && refusals.length > 0 && refusals.every((line) => line.includes('404 Client Error'));
    },
  };
}

function failureOf(output: string): string {
  if (output.includes('No module named pip'))
    return 'This Python has no pip. Install it, for example with "sudo apt install python3-pip".';
  if (/Retrying \(Retry\(total=0/.test(output)) return 'The package registry could not be reached.';
  const missing = /No matching distribution found for (\S+)/.exec(output)?.[1];
  if (missing)
    return `The registry offers no wheel of ${missing} for this Python, and source packages are never built.`;
  return brief(output.match(/^ERROR: .*/gm)?.join('\n') ?? output.slice(-300), 300);
}
