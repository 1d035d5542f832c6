import type { Files } from '../../core/snapshot.js';
import type { Grammar } from '../grammar.js';

export const isSource = (path: string): boolean => /\.(?:[cm]?[jt]s|[jt]sx)$/.test(path);
export const isTypeScript = (path: string): boolean => /\.(?:[cm]?ts|tsx)$/.test(path);

/** A file that holds tests, as against their helpers and settings. */
export function holdsTests(path: string): boolean {
  return isSource(path) && /(?:[._-](?:test|spec)|(?:^|\/)test(?:[_-][^/]*)?)\.\w+$/.test(path);
}

export function isTest(path: string): boolean {
  return holdsTests(path) || /(?:^|\/)(?:(?:tests?|__tests__)\/|(?:jest|vitest)\.config\.|\.mocharc)/.test(path);
}

export function grammarOf(path: string): Grammar {
  if (path.endsWith('.tsx')) return 'tsx';
  return isTypeScript(path) ? 'typescript' : 'javascript';
}

export function sourcesOf(files: Files): [string, string][] {
  return [...files].filter(([path]) => isSource(path) && !/(?:^|\/)node_modules\/|\.min\.js$/.test(path));
}
