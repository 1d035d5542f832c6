import { posix } from 'node:path';
import { z } from 'zod';
import type { Files } from '../../core/snapshot.js';
import { plainText } from '../../core/text.js';
import { foldersWith } from '../paths.js';

const names = z.record(z.string(), z.string()).catch({});
const packageFile = z.object({
  name: z.string().optional().catch(undefined),
  description: z.string().optional().catch(undefined),
  type: z.enum(['module', 'commonjs']).optional().catch(undefined),
  main: z.string().catch(''),
  exports: z.unknown().optional(),
  workspaces: z.unknown().optional(),
  packageManager: z.string().catch(''),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  peerDependencies: names,
});
export type Package = z.infer<typeof packageFile> & { dir: string };

export function packageOf(files: Files, dir = '.'): Package {
  try {
    return { dir, ...packageFile.parse(JSON.parse(plainText(files.get(posix.join(dir, 'package.json')) ?? ''))) };
  } catch {
    return { dir, ...packageFile.parse({}) };
  }
}

export const packagesIn = (files: Files): Package[] =>
  foldersWith(files, ['package.json']).map((dir) => packageOf(files, dir));
export const needsOf = ({ dependencies, devDependencies }: Package): Record<string, string> => ({
  ...dependencies,
  ...devDependencies,
});
export const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** The package that a dependency fetches, which an alias hides. Null for one of the project's own. */
export function fetchedBy(name: string, range: string, own: Package[]): string | null {
  if (/^(?:workspace|file|link|portal):/.test(range) || own.some((each) => each.name === name && each.dir !== '.'))
    return null;
  return /^npm:(@?[^@]+)/.exec(range)?.[1] ?? name;
}

/** The packages that belong to the project itself, as against those of its samples. */
export const ownPackages = (files: Files): Package[] =>
  packagesIn(files).filter(
    ({ dir }) => !/(?:^|\/)(?:tests?|__tests__|(?:__)?fixtures(?:__)?|node_modules|templates?)(?:\/|$)/.test(dir),
  );

export function declared(files: Files): string[] {
  const own = ownPackages(files);
  const all = own.flatMap((each) =>
    Object.entries(needsOf(each)).flatMap(([name, range]) => fetchedBy(name, range, own) ?? []),
  );
  return [...new Set(all)].sort();
}

/** A lock file comes only of a real install, so from then on the package.json is the project's own. */
export const isManaged = (files: Files): boolean => foldersWith(files, ['package-lock.json']).length > 0;

/** The folder of a web app that has to be built before a browser can open it. */
export function appIn(files: Files): string | undefined {
  const isApp = ({ dir, scripts: { build = '' } }: Package): boolean =>
    /\bnext build\b/.test(build) || (/\bvite build\b/.test(build) && files.has(posix.join(dir, 'index.html')));
  return ['.', 'frontend', 'client', 'web'].find((dir) => isApp(packageOf(files, dir)));
}

/** A source file of the app that can stand as its entry. */
export function pageOf(files: Files, app: string): string {
  const first = /^(?:index\.html|(?:src\/)?(?:app\/layout|pages\/\w+)\.[jt]sx?)$/;
  return [...files.keys()].find((path) => first.test(posix.relative(app, path))) ?? posix.join(app, 'package.json');
}
