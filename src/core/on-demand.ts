import { existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { messageOf, SurefootError } from './error.js';
import { hashValue } from './hash.js';
import type { Progress } from './model.js';

/** The packages that only one feature needs. Their versions are those of package.json's `devDependencies`. */
export const onDemand = {
  embeddings: ['onnxruntime-web'],
  'the queue': ['bullmq', 'ioredis'],
  'the worker': ['pino', 'prom-client'],
  PostgreSQL: ['pg'],
  'S3 storage': ['aws4fetch'],
} as const;

type Feature = keyof typeof onDemand;

export interface Installing {
  home: string;
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

const ownRequire = createRequire(import.meta.url);
const loaders = new Map<string, NodeJS.Require>();

/** Installs a feature's packages under `home`, unless they are there already, or beside Surefoot. */
export async function provide(feature: Feature, options: Installing): Promise<void> {
  const { dependencies, devDependencies } = ownRequire('../../package.json');
  const versionOf = (name: string): string => (dependencies[name] ?? devDependencies[name]).replace('^', '');
  const names: readonly string[] = onDemand[feature];
  if (names.every((name) => majorOf(versionBeside(name)) === majorOf(versionOf(name)))) return;

  const specs = names.map((name) => `${name}@${versionOf(name)}`);
  const dir = join(options.home, 'packages', hashValue(specs).slice(0, 12));
  const isThere = (): boolean => names.every((name) => existsSync(join(dir, 'node_modules', name, 'package.json')));
  if (!isThere()) {
    options.onProgress?.({ type: 'notice', message: `Installing ${specs.join(' and ')} for ${feature}, once.` });
    await install(specs, dir, options.signal).catch((cause: unknown) => {
      options.signal?.throwIfAborted();
      // Another process may have been quicker.
      if (isThere()) return;
      const why = /^npm (?:error|ERR!) (code .*)/m.exec(messageOf(cause))?.[1] ?? messageOf(cause).split('\n')[0];
      throw new SurefootError('setup', `${specs.join(' and ')}, for ${feature}, could not be installed (${why}).`, {
        hint: `With npm and its registry at hand, run: npm install --prefix "${dir}" ${specs.join(' ')}`,
        cause,
      });
    });
  }
  for (const name of names) loaders.set(name, createRequire(join(dir, 'package.json')));
}

/** A package of a feature that has been provided. */
export function provided<Module>(name: (typeof onDemand)[Feature][number]): Module {
  return (loaders.get(name) ?? ownRequire)(name);
}

const majorOf = (version?: string): string | undefined => version?.split('.')[0];

function versionBeside(name: string): string | undefined {
  const manifest = ownRequire.resolve
    .paths(name)
    ?.map((folder) => join(folder, name, 'package.json'))
    .find(existsSync);
  return manifest && JSON.parse(readFileSync(manifest, 'utf8')).version;
}

/** The folder appears whole or not at all. npm works in it, so no project's .npmrc has a say, and it runs no scripts. */
async function install(specs: string[], dir: string, cancelSignal?: AbortSignal): Promise<void> {
  const { execa } = await import('execa');
  await mkdir(dirname(dir), { recursive: true, mode: 0o700 });
  const cwd = await mkdtemp(`${dir}-`);
  try {
    const flags = ['--prefix', cwd, '--global=false', '--ignore-scripts', '--no-audit', '--prefer-offline'];
    await execa('npm', ['install', ...flags, ...specs], { cwd, cancelSignal });
    await rename(cwd, dir);
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
