import { posix } from 'node:path';
import { quote } from 'shell-quote';
import type { Files } from '../core/snapshot.js';

/** A path as a user types it after a command. */
export function shellPath(path: string): string {
  return quote([path.startsWith('-') ? `./${path}` : path]);
}

/** Paths of the project, as a user types them in one of its folders. */
export function relative(dir: string, paths: string[]): string {
  return paths.map((path) => shellPath(posix.relative(`/${dir}`, `/${path}`))).join(' ');
}

export const extensionOf = (path: string): string => /\.([^./]{1,12})$/.exec(path)?.[1]?.toLowerCase() ?? '';
export const within = (dir: string, path: string): boolean => dir === '.' || path.startsWith(`${dir}/`);

export function foldersWith(files: Files, fileNames: string[]): string[] {
  return [...new Set([...files.keys()].filter((path) => fileNames.includes(posix.basename(path))).map(posix.dirname))];
}

/** Where a test of `source` goes: beside it if the project's tests stand so, or else with them, or else in `usual`. */
export function testFolder(source: string, sample: string | undefined, usual: string): string {
  if (sample === undefined) return usual;
  return posix.dirname(/(?:^|\/)(?:tests?|__tests__)\//.test(sample) ? sample : source);
}

/** One shell line that runs each of these to its end, and fails if any does. */
export function eachOf(lines: (string | false)[]): string | false {
  const some = lines.filter((line) => line !== false);
  return some.length > 1 ? `ok=true; ${some.map((line) => `${line} || ok=false`).join('; ')}; $ok` : (some[0] ?? false);
}

/** The texts of the files whose names match, in a folder and in those above it. */
export function settingsAround(files: Files, dir: string, names: RegExp): string[] {
  const isAround = (path: string): boolean =>
    within(posix.dirname(path), `${dir}/`) && names.test(posix.basename(path));
  return [...files].flatMap(([path, text]) => (isAround(path) ? `${posix.basename(path)}\n${text}` : []));
}
