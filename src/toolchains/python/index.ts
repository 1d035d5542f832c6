import type { Language } from '../language.js';
import { withTree } from '../syntax.js';
import { caseTests } from './case-tests.js';
import { withForgottenImports } from './forgotten-imports.js';
import { guide } from './guide.js';
import { kindOf } from './kind.js';
import { outline } from './outline.js';
import { dependencies, requested } from './packages.js';
import { isSource, isTest } from './paths.js';
import { placeholders } from './placeholders.js';
import { commands, manifest } from './project.js';

export const python: Language = {
  name: 'python',
  title: 'Python',
  tag: 'python',
  entry: 'main.py',
  guide,
  isSource,
  isTest,
  parses: async (path, text) =>
    !isSource(path) ||
    // The grammar accepts a block with nothing in it, which is just how a reply that was cut off ends.
    withTree(
      'python',
      text,
      (root) => !root.hasError && root.descendantsOfType('block').every((block) => block.namedChildCount > 0),
    ),
  outline: async (path, text) => (isSource(path) ? outline(text) : ''),
  mend: withForgottenImports,
  placeholders,
  dependencies,
  requested,
  kindOf,
  manifest: (files, _entry, packages) => manifest(files, packages),
  caseTests,
  commands,
  toolchain: async (cacheDir) => (await import('./toolchain.js')).openToolchain(cacheDir),
};
