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
  return /(?:^|\/)(?:test_[^/]*|tests?)\.py$|_test\.py$/.test(path);
}

export function sourcesOf(files: Files): [string, string][] {
  return [...files].filter(([path]) => isSource(path));
}

/** unittest would pass over plain test functions without a word. */
export function usesPytest(files: Files, tests = [...files.keys()].filter(holdsTests)): boolean {
  const plain = /^(?:(?:async )?def test|class Test\w*:|import pytest|from pytest)/m;
  return tests.some((path) => plain.test(files.get(path) ?? ''));
}

export const opensWindow = (files: Files): boolean =>
  sourcesOf(files).some(([, text]) =>
    /^\s*(?:import|from) (?:tkinter|turtle|customtkinter|pygame|PyQt\d|PySide\d)\b/m.test(text),
  );
