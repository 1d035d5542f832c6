import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import type { PackageStatus } from '../../src/core/evidence.js';
import { openSandbox } from '../../src/sandbox/open.js';
import type { Box } from '../../src/sandbox/sandbox.js';
import { languageFor, type Project, type Toolchain } from '../../src/toolchains/index.js';
import { type Toolchains, toolchainPool } from '../../src/toolchains/toolchains.js';

export const filesOf = (files: Record<string, string>): Map<string, string> => new Map(Object.entries(files));

export interface Bench {
  cacheDir: string;
  toolchain: Toolchain;
  toolchains: Toolchains;
  project(files: Record<string, string>, packages?: PackageStatus[]): Promise<Project>;
  install(names: string[]): Promise<PackageStatus[]>;
  box(project: Project): Promise<Box>;
  /** Each static error as `path:line errorType`. */
  errors(files: Record<string, string>, entry?: string): Promise<string[]>;
}

/** Layers never change, so all tests share them. Go's standard library alone takes half a minute to compile. */
export async function keepLayers(cacheDir: string): Promise<void> {
  const kept = join(import.meta.dirname, '../../node_modules/.cache/surefoot/layers');
  for (const folder of [kept, cacheDir]) await mkdir(folder, { recursive: true });
  await symlink(kept, join(cacheDir, 'layers'));
}

/** A real toolchain and sandbox for one test file, cleared away after it. */
export async function openBench(name: string): Promise<Bench> {
  const root = await mkdtemp(join(tmpdir(), 'surefoot languages-'));
  const cacheDir = join(root, 'cache');
  const language = languageFor(name);
  if (language.typed) await keepLayers(cacheDir);
  const toolchains = toolchainPool(cacheDir);
  const toolchain = await toolchains.toolchainFor(name);
  const boxes: Box[] = [];
  afterAll(async () => {
    await Promise.all([toolchains.close(), ...boxes.map((box) => box.close())]);
    await rm(root, { recursive: true, force: true });
  });
  const project: Bench['project'] = async (files, packages = []) => {
    const dir = await mkdtemp(join(root, 'project-'));
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(dir, path)), { recursive: true });
      await writeFile(join(dir, path), text);
    }
    return { dir, files: filesOf(files), entry: language.entry, packages };
  };
  return {
    cacheDir,
    toolchain,
    toolchains,
    project,
    install: async (names) =>
      (await toolchain.install(names, await project({}), { sandbox: await openSandbox('auto') })).packages,
    async box(given) {
      const box = await toolchains.openBox(await openSandbox('auto'), given);
      boxes.push(box);
      return box;
    },
    async errors(files, entry = language.entry) {
      const problems = await toolchain.staticErrors({ ...(await project(files)), entry });
      if (problems === null) throw new Error(`${name} has no checker.`);
      return problems.map(({ path, line, errorType }) => `${path}:${line} ${errorType}`);
    },
  };
}
