import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { SurefootError } from '../../core/error.js';
import type { Installer } from '../environment.js';
import { brief } from '../printed.js';
import { isValidName } from './imports.js';

export function npmInstaller(root: string): Installer {
  const npm = async (args: string[], cwd: string, signal?: AbortSignal): Promise<{ failed: boolean; all: string }> =>
    execa(
      'npm',
      [
        ...args,
        '--prefix',
        cwd,
        '--ignore-scripts',
        '--no-audit',
        '--no-fund',
        '--loglevel=error',
        '--fetch-retries=1',
      ],
      {
        cwd,
        reject: false,
        all: true,
        timeout: 900_000,
        cancelSignal: signal,
      },
    );
  return {
    root,
    isValidName,
    async fetch(packages, dir, signal) {
      await writeFile(join(dir, 'package.json'), '{"private": true}');
      const specs = packages.map(({ name, version }) => (version ? `${name}@${version}` : name));
      // A dependency from git is built by its own scripts whatever the flags say, so npm is given no git.
      const { failed, all } = await npm(['install', '--git=false', ...specs], dir, signal);
      if (failed)
        throw new SurefootError(
          'setup',
          brief(all.replace(/^.*complete log.*$/m, ''), 300) || 'npm could not be started.',
        );
      const versions: Record<string, string> = {};
      for (const { name } of packages) {
        versions[name] = JSON.parse(await readFile(join(dir, 'node_modules', name, 'package.json'), 'utf8')).version;
      }
      return versions;
    },
    isUnknown: async (name, signal) => /\bcode E404\b/.test((await npm(['view', name, 'name'], root, signal)).all),
  };
}
