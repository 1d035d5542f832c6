import type { Files } from '../../core/snapshot.js';

export function isSource(path: string): boolean {
  return /\.pyw?$/.test(path);
}

export function isTest(path: string): boolean {
  return /(?:^|\/)(?:tests?\/|(?:test_[^/]*\.py|tests\.py|conftest\.py|\.?pytest\.ini|tox\.ini)$)|_test\.py$/.test(
    path,
  );
}

/** A file that holds tests, as against their helpers and settings. */
export function holdsTests(path: string): boolean {
  return /(?:^|\/)(?:test_[^/]*|tests)\.py$|_test\.py$/.test(path);
}

export function sourcesOf(files: Files): [string, string][] {
  return [...files].filter(([path]) => isSource(path));
}
