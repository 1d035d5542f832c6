import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import { named } from '../compiled/tools.js';

export const ignored = '/bin/\n*.test\n*.out\n';
export const holdsTests = (path: string): boolean => path.endsWith('_test.go');
/** Go itself leaves these folders out. */
export const sourcesOf = (files: Files): Files => named(files, /^(?!(?:.*\/)?(?:vendor|testdata|[._][^/]*)\/).*\.go$/);
const withoutComments = (text: string): string => text.replace(/\/\*[\s\S]*?\*\/|(?<!\S)\/\/.*/g, '');

/** Each module's folder, by its path. */
export function modulesOf(files: Files): Map<string, string> {
  return new Map(
    [...named(files, /(?:^|\/)go\.mod$/)].map(([path, text]) => [
      /^module\s+"?([^\s"]+)/m.exec(text)?.[1] ?? '',
      posix.dirname(path),
    ]),
  );
}

export const isIn = (module: string, path: string): boolean => `${path}/`.startsWith(`${module}/`);

/** The project's path for a package or a file that Go names by its import path. */
export function localPath(files: Files, imported: string): string | undefined {
  const [module, dir] =
    [...modulesOf(files)].filter(([each]) => isIn(each, imported)).sort(([a], [b]) => b.length - a.length)[0] ?? [];
  return module === undefined ? undefined : posix.join(dir ?? '.', imported.slice(module.length));
}

/** The versions that the go.mod files require, by module. */
export function required(files: Files, all = true): Map<string, string> {
  const text = [...named(files, /(?:^|\/)go\.mod$/).values()]
    .join('\n')
    .replace(/^(?:exclude|replace|retract)\s*\([^)]*\)/gm, '');
  const lines = [...text.matchAll(/^(?:require)?[ \t]+([^\s(]+)[ \t]+(v\S+)(.*)/gm)].filter(
    (line) => all || !line[3]?.includes('indirect'),
  );
  const own = modulesOf(files);
  return new Map(lines.flatMap(([, module = '', version = '']) => (own.has(module) ? [] : [[module, version]])));
}

export function importsOf(files: Files): string[] {
  const paths = [...sourcesOf(files).values()].flatMap((text) => {
    const head = withoutComments(text).split(/^(?:func|type|var|const)\b/m)[0] ?? '';
    return [...head.matchAll(/["`]([^"`\s]+)["`]/g)].map(([, path = '']) => path);
  });
  return [...new Set(paths)].sort();
}

export function foreignImports(files: Files): string[] {
  const own = [...modulesOf(files).keys()];
  return importsOf(files).filter((path) => /^[^./]+\.[^/]/.test(path) && !own.some((module) => isIn(module, path)));
}

/** The modules that the code imports. One that go.mod does not name yet is told from its path, where the host has a rule. */
export function dependencies(files: Files): string[] {
  const known = [...required(files).keys()].sort((a, b) => b.length - a.length);
  const usual = /^(?:(?:github|gitlab)\.com|bitbucket\.org|golang\.org)\/[^/]+\/[^/]+(?:\/v\d+(?=\/|$))?/;
  const modules = foreignImports(files).map(
    (path) => known.find((module) => isIn(module, path)) ?? usual.exec(path)?.[0] ?? path,
  );
  return [...new Set(modules)].sort();
}

/** What `go run` is given for this entry; null for a library. */
export function mainPackage(files: Files, entry: string): string | null {
  const name = /^package (\w+)/m.exec(files.get(entry) ?? '')?.[1] ?? 'main';
  const dir = posix.dirname(entry);
  return name !== 'main' ? null : dir === '.' ? '.' : `./${dir}`;
}

export const typed = {
  launcher: String.raw`go run(?: -\S+)*(?: \.(?:/\S*)?|(?: \S+\.go)+)|\./(?:bin/)?[\w-]+`,
  exitCode: /(?:^|\n)exit status (\d+)\n$/,
  builder: 'go (?:build|install|mod)[^|;&]*(?<! )',
};
