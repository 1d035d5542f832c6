import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Layer } from '../../sandbox/sandbox.js';

const mark = '.surefoot-links';

/**
 * Gives the copy at `copy` a node_modules for each of these folders, made of links to the installed packages of
 * `live`, and returns what a box must be able to read. The folder itself is the copy's own, so caches can be written
 * in it, and a link to one of the project's own packages leads to the copy's version of it.
 */
export function linkNodeModules(live: string, copy: string, folders: string[]): string[] {
  const readable: string[] = [];

  function mirror(from: string, to: string): void {
    mkdirSync(to);
    for (const entry of readdirSync(from, { withFileTypes: true })) {
      const [source, target] = [join(from, entry.name), join(to, entry.name)];
      if (!existsSync(source) || /^\.(?!bin$|pnpm$|prisma$)/.test(entry.name)) continue;
      if (entry.isDirectory() && /^@|^\.bin$/.test(entry.name)) mirror(source, target);
      else if (!entry.isSymbolicLink()) symlinkSync(source, target);
      else if (basename(from) === '.bin') symlinkSync(readlinkSync(source), target);
      else symlinkSync(destination(realpathSync(source), target), target);
    }
  }

  function destination(real: string, link: string): string {
    const inProject = relative(live, real);
    if (!inProject.startsWith('..') && !inProject.split('/').includes('node_modules'))
      return relative(dirname(link), join(copy, inProject)) || '.';
    if (existsSync(join(real, 'package.json'))) readable.push(real);
    return real;
  }

  for (const folder of folders) {
    const [installed, own] = [join(live, folder, 'node_modules'), join(copy, folder, 'node_modules')];
    if (!existsSync(installed) || !existsSync(dirname(own))) continue;
    // A link by this name must not open some other folder of the host to the box.
    const real = realpathSync(installed);
    if (basename(real) !== 'node_modules') continue;
    readable.push(real);
    // One that the project itself holds is kept. One of an earlier box is made again, to learn what it leads to.
    if (existsSync(join(own, mark))) rmSync(own, { recursive: true });
    if (lstatSync(own, { throwIfNoEntry: false })) continue;
    mirror(real, own);
    writeFileSync(join(own, mark), '');
  }
  return readable;
}

/** The same packages as folders of the box's own. */
export function moduleLayers(source: string, folders: string[]): Layer[] {
  return folders
    .map((folder) => ({ from: join(source, folder, 'node_modules'), at: join(folder, 'node_modules') }))
    .filter(({ from }) => existsSync(from))
    .map((layer) => ({ ...layer, from: realpathSync(layer.from) }))
    .filter(({ from }) => basename(from) === 'node_modules');
}
