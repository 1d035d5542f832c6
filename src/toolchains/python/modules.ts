import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import { sourcesOf } from './paths.js';

export function pyrightPath(...parts: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve('pyright/package.json')), ...parts);
}

const withoutStubs = ['__main__', 'antigravity', 'idlelib', 'test', 'this', 'turtledemo'];
let standard: Set<string> | undefined;

/** Whether any Python 3 has this top-level module, by typeshed's list. */
export function isStandard(name: string): boolean {
  standard ??= new Set([
    ...withoutStubs,
    ...(readFileSync(pyrightPath('dist/typeshed-fallback/stdlib/VERSIONS'), 'utf8').match(/^\w+(?=:)/gm) ?? []),
  ]);
  return standard.has(name);
}

/** Every dotted name under which some file or folder of the project can be imported, whichever folder is on the path. */
export function localModules(files: Files): Set<string> {
  const names = new Set<string>();
  for (const [path] of sourcesOf(files)) {
    const parts = path.replace(/\.pyw?$/, '').split('/');
    for (let from = 0; from < parts.length; from++) {
      // A module inside a package is not a top-level one: app/redis.py does not hide the redis package.
      if (from > 0 && files.has([...parts.slice(0, from), '__init__.py'].join('/')) && isPackageName(parts[from]))
        continue;
      for (let to = from + 1; to <= parts.length; to++) names.add(parts.slice(from, to).join('.'));
    }
  }
  return names;
}

function isPackageName(name = ''): boolean {
  return isStandard(name) || ['celery', 'redis', 'jwt', 'yaml', 'requests', 'flask', 'stripe', 'openai'].includes(name);
}

/** Names that programs give their own files. A registry's package of such a name is never the one that was meant. */
export const ownFileNames = new Set(
  `api app application auth backend board calculator cli common config constants controller controllers core data
  database db engine errors exceptions forms game game_logic gui handlers helper helpers lib logic main manager menu
  model models player repository routes server service services settings src storage store tests ui user util
  utilities utils view views`.split(/\s+/),
);
