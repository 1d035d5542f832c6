import { existsSync } from 'node:fs';
import { lstat, mkdir, mkdtemp, readdir, realpath, rename, rm, utimes } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { SurefootError } from '../core/error.js';
import { hashValue } from '../core/hash.js';
import { placeOf } from './box.js';
import type { Box, BoxSetup, Layer, Sandbox } from './sandbox.js';

const store = 'layers';
const keptMs = 14 * 24 * 3600_000;

/** A folder for a layer, named after everything that decides its content. It is removed after two weeks without use. */
export function layerFolder(home: string, name: string, inputs: unknown): string {
  return join(home, store, `${name}-${hashValue(inputs).slice(0, 24)}`);
}

const filling = new Map<string, Promise<void>>();

/**
 * Unless the layers exist, lets `work` make them in a box and saves each `at` as its `from`. A layer that exists is
 * whole and never changes, so `work` must run no program under test. If it throws, nothing is saved.
 */
export async function fillLayers(
  sandbox: Sandbox,
  setup: BoxSetup,
  layers: Layer[],
  work: (box: Box) => Promise<void>,
): Promise<void> {
  const key = layers.map(({ from }) => from).join('\n');
  while (filling.has(key)) await filling.get(key)?.catch(() => {});
  const missing = layers.filter(({ from }) => !existsSync(from));
  if (missing.length > 0) {
    const filled = fill(sandbox, setup, missing, work).finally(() => filling.delete(key));
    filling.set(key, filled);
    await filled;
  }
  const now = new Date();
  await Promise.all(layers.map(({ from }) => utimes(from, now, now)));
  for (const folder of new Set(missing.map(({ from }) => dirname(from)))) await forgetUnused(folder);
}

async function fill(
  sandbox: Sandbox,
  setup: BoxSetup,
  layers: Layer[],
  work: (box: Box) => Promise<void>,
): Promise<void> {
  const drafts: (Layer & { draft: string })[] = [];
  try {
    for (const layer of layers) {
      await mkdir(dirname(layer.from), { recursive: true });
      drafts.push({ ...layer, draft: await realpath(await mkdtemp(`${layer.from}.draft-`)) });
    }
    const box = await sandbox.open({ ...setup, writable: drafts.map(({ draft }) => draft) });
    try {
      await work(box);
      for (const { at, draft } of drafts) {
        const script = 'mkdir -p "$0" && cp -RPp "$0/." "$1" && chmod -R u+rwX "$1"';
        const argv = ['sh', '-c', script, placeOf({ at }, dirname(box.workDir)), join(draft, 'saved')];
        const { code, stderr } = await box.run({ argv, timeMs: 600_000 });
        if (code !== 0) throw new SurefootError('setup', `Could not save ${at}: ${stderr.trim().slice(-300)}`);
      }
    } finally {
      await box.close();
    }
    for (const { at, from, draft } of drafts) {
      const saved = join(draft, 'saved');
      // A link would show later boxes some other folder of the host.
      if (!(await lstat(saved)).isDirectory())
        throw new SurefootError('setup', `Could not save ${at}: it is no folder.`);
      await rename(saved, from).catch((error: unknown) => {
        if (!existsSync(from)) throw error;
      });
    }
  } finally {
    await Promise.all(drafts.map(({ draft }) => rm(draft, { recursive: true, force: true })));
  }
}

async function forgetUnused(folder: string): Promise<void> {
  if (basename(folder) !== store) return;
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    const usedAt = (await lstat(path).catch(() => null))?.mtimeMs ?? Date.now();
    if (Date.now() - usedAt < keptMs) continue;
    // Renamed first, so that nobody finds half of it. Another process may be doing the same.
    const doomed = `${path}.gone`;
    await rename(path, doomed).catch(() => {});
    await rm(doomed, { recursive: true, force: true });
  }
}
