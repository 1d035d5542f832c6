import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, SurefootError } from '../core/error.js';
import type { PackageStatus } from '../core/evidence.js';
import { hashValue } from '../core/hash.js';

interface Wanted {
  name: string;
  version?: string | undefined;
}

/** One package manager. */
export interface Installer {
  /** The folder that holds its environments. */
  root: string;
  isValidName(name: string): boolean;
  /** Installs into an empty folder and gives each name's version, or throws with the manager's own words. */
  fetch(packages: Wanted[], dir: string, signal?: AbortSignal): Promise<Record<string, string>>;
  /** True only if the registry answered that it has no such package. */
  isUnknown(name: string, signal?: AbortSignal): Promise<boolean>;
}

/** Builds beside `dir` and renames, so that a folder which exists is whole, whoever made it. */
export async function buildOnce(dir: string, build: (draft: string) => Promise<void>): Promise<string> {
  if (existsSync(dir)) return dir;
  await mkdir(dirname(dir), { recursive: true });
  const scratch = await mkdtemp(`${dir}.draft-`);
  try {
    const draft = join(scratch, 'draft');
    await mkdir(draft);
    await build(draft);
    await rename(draft, dir).catch((error: unknown) => {
      if (!existsSync(dir)) throw error;
    });
    return dir;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function environment(installer: Installer, packages: Wanted[], signal?: AbortSignal): Promise<string> {
  const key = hashValue(packages.map(({ name }) => name).sort()).slice(0, 16);
  return buildOnce(join(installer.root, key), async (draft) => {
    const versions = await installer.fetch(packages, draft, signal);
    await writeFile(join(draft, 'versions.json'), JSON.stringify(versions));
  });
}

async function attempt(installer: Installer, names: string[], signal?: AbortSignal): Promise<PackageStatus[]> {
  try {
    const wanted = names.map((name) => ({ name }));
    const dir = await environment(installer, wanted, signal);
    const versions: Record<string, string> = JSON.parse(await readFile(join(dir, 'versions.json'), 'utf8'));
    return names.map((name) => ({ name, status: 'installed', version: versions[name] }));
  } catch (error) {
    signal?.throwIfAborted();
    return names.map((name) => ({ name, status: 'failed', detail: messageOf(error) }));
  }
}

const isInstalled = ({ status }: PackageStatus): boolean => status === 'installed';

function installedOf(packages: PackageStatus[]): PackageStatus[] {
  return packages.filter(isInstalled);
}

/** All together if that works; otherwise each is tried alone, so that one bad name does not take the rest with it. */
async function installValid(installer: Installer, names: string[], signal?: AbortSignal): Promise<PackageStatus[]> {
  if (names.length === 0) return [];
  const together = await attempt(installer, names, signal);
  if (together.every(isInstalled)) return together;
  const refused: PackageStatus[] = [];
  for (const name of names) {
    if (await installer.isUnknown(name, signal)) {
      refused.push({ name, status: 'unknown', detail: `The registry has no package named ${name}.` });
    } else {
      const alone = names.length === 1 ? together : await attempt(installer, [name], signal);
      refused.push(...alone.filter((each) => !isInstalled(each)));
    }
  }
  signal?.throwIfAborted();
  if (refused.length === 0) return together;
  const rest = names.filter((name) => !refused.some((each) => each.name === name));
  return [...refused, ...(rest.length > 0 ? await attempt(installer, rest, signal) : [])];
}

export async function install(
  installer: Installer,
  packages: string[],
  signal?: AbortSignal,
): Promise<PackageStatus[]> {
  const names = [...new Set(packages)];
  const results = await installValid(installer, names.filter(installer.isValidName), signal);
  return names.map(
    (name) =>
      results.find((each) => each.name === name) ?? { name, status: 'unknown', detail: 'Not a valid package name.' },
  );
}

/** The folder with exactly the installed packages, fetched again if the cache lost it. Null if there are none. */
export async function environmentOf(installer: Installer, packages: PackageStatus[]): Promise<string | null> {
  const wanted = installedOf(packages).filter(({ name }) => installer.isValidName(name));
  if (wanted.length === 0) return null;
  try {
    return await environment(installer, wanted);
  } catch (cause) {
    const names = wanted.map(({ name }) => name).join(', ');
    throw new SurefootError('setup', `Could not restore the environment with ${names}: ${messageOf(cause)}`, {
      hint: 'Check that the package registry can be reached, then resume the run.',
      cause,
    });
  }
}
