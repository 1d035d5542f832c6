import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, SurefootError } from '../core/error.js';
import type { PackageStatus } from '../core/evidence.js';
import { hashValue } from '../core/hash.js';
import { fillLayers, layerFolder } from '../sandbox/layers.js';
import type { Box, Tools } from '../sandbox/sandbox.js';
import type { Site } from './language.js';
import { buildLimits, inToolBox } from './tool-box.js';

export interface Wanted {
  name: string;
  version?: string | undefined;
}

/** The folder of a box in which an environment is made. */
export const madeIn = 'environment';

/** One package manager, set up for one project. */
export interface Installer {
  cacheDir: string;
  /** What its box needs, with the way to the user's registry. */
  tools(): Promise<Tools>;
  isValidName(name: string): boolean;
  /** All that decides the environment of these packages. */
  inputs(names: string[]): unknown;
  /** Installs into `madeIn` and gives each name's version, or throws with the manager's own words. */
  fetch(box: Box, packages: Wanted[]): Promise<Record<string, string>>;
  /** True only if the registry answered that it has no such package. */
  isUnknown(box: Box, name: string): Promise<boolean>;
}

/** A cached folder with these packages. It is made in a box of its own, and no check can write to it. */
async function environment(installer: Installer, packages: Wanted[], { sandbox, signal }: Site): Promise<string> {
  const names = packages.map(({ name }) => name).sort();
  const from = layerFolder(installer.cacheDir, 'packages', [installer.inputs(names), sandbox.name]);
  const setup = { ...(await installer.tools()), project: '', limits: buildLimits, signal };
  await fillLayers(sandbox, setup, [{ from, at: madeIn }], async (box) => {
    await box.write(`${madeIn}/versions.json`, '{}');
    await box.write(`${madeIn}/versions.json`, JSON.stringify(await installer.fetch(box, packages)));
  });
  return from;
}

async function attempt(installer: Installer, names: string[], site: Site): Promise<PackageStatus[]> {
  if (names.length === 0) return [];
  try {
    const dir = await environment(
      installer,
      names.map((name) => ({ name })),
      site,
    );
    const versions: Record<string, string> = JSON.parse(await readFile(join(dir, 'versions.json'), 'utf8'));
    return names.map((name) => ({ name, status: 'installed', version: versions[name] }));
  } catch (error) {
    site.signal?.throwIfAborted();
    return names.map((name) => ({ name, status: 'failed', detail: messageOf(error) }));
  }
}

export const isInstalled = ({ status }: PackageStatus): boolean => status === 'installed';

/** Beyond this many, a set that fails is not tried package by package. */
const mostTriedAlone = 8;

/** All together if that works; otherwise each is tried alone, so that one bad name does not take the rest with it. */
async function installValid(installer: Installer, names: string[], site: Site): Promise<PackageStatus[]> {
  const together = await attempt(installer, names, site);
  if (together.every(isInstalled)) return together;
  const refused: PackageStatus[] = [];
  await inToolBox(site, '', await installer.tools(), async (box) => {
    for (const name of names)
      if (await installer.isUnknown(box, name))
        refused.push({ name, status: 'unknown', detail: `The registry has no package named ${name}.` });
  });
  const rest = (): string[] => names.filter((name) => !refused.some((each) => each.name === name));
  if (refused.length > 0) return [...refused, ...(await installValid(installer, rest(), site))];
  for (const name of names.length > 1 && names.length <= mostTriedAlone ? names : [])
    refused.push(...(await attempt(installer, [name], site)).filter((each) => !isInstalled(each)));
  return refused.length === 0 ? together : [...refused, ...(await attempt(installer, rest(), site))];
}

export async function install(installer: Installer, packages: string[], site: Site): Promise<PackageStatus[]> {
  const names = [...new Set(packages)];
  const results = await installValid(installer, names.filter(installer.isValidName), site);
  return names.map(
    (name) =>
      results.find((each) => each.name === name) ?? { name, status: 'unknown', detail: 'Not a valid package name.' },
  );
}

/** The folder with exactly the installed packages, fetched again if the cache lost it. Null if there are none. */
export async function environmentOf(
  installer: Installer,
  packages: PackageStatus[],
  site: Site,
): Promise<string | null> {
  const wanted = packages.filter((each) => isInstalled(each) && installer.isValidName(each.name));
  if (wanted.length === 0) return null;
  try {
    return await environment(installer, wanted, site);
  } catch (cause) {
    site.signal?.throwIfAborted();
    const names = wanted.map(({ name }) => name).join(', ');
    throw new SurefootError('setup', `Could not restore the environment with ${names}: ${messageOf(cause)}`, {
      hint: 'Check that the package registry can be reached, then resume the run.',
      cause,
    });
  }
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

/** A cached folder with these shell scripts, for a box's PATH. */
export function scriptsIn(home: string, scripts: Record<string, string>): Promise<string> {
  return buildOnce(join(home, `bin-${hashValue(scripts).slice(0, 12)}`), async (draft) => {
    for (const [name, script] of Object.entries(scripts))
      await writeFile(join(draft, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  });
}
