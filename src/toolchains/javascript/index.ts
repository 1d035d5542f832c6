import type { Files } from '../../core/snapshot.js';
import type { Language } from '../language.js';
import { withTree } from '../syntax.js';
import { caseTests } from './case-tests.js';
import { guideFor } from './guide.js';
import { dependencies, requested } from './imports.js';
import { outline } from './outline.js';
import { grammarOf, isSource, isTest, sourcesOf } from './paths.js';
import { placeholders } from './placeholders.js';
import { commands, manifest } from './project.js';

async function kindOf(files: Files): Promise<'server' | null> {
  const listens = sourcesOf(files)
    .filter(([path]) => !isTest(path))
    .map(([path, text]) =>
      withTree(grammarOf(path), text, (root) => {
        const called = root.descendantsOfType('call_expression').map((call) => call.childForFieldName('function'));
        const calls = (name: string): boolean =>
          called.some((each) => (each?.childForFieldName('property') ?? each)?.text === name);
        return (
          (calls('listen') && /createServer|express|fastify|koa|\bport\b/i.test(text)) ||
          (calls('serve') && text.includes('@hono/'))
        );
      }),
    );
  return (await Promise.all(listens)).includes(true) ? 'server' : null;
}

export const javascript: Language = {
  name: 'javascript',
  title: 'JavaScript',
  tag: 'javascript',
  entry: 'main.js',
  guide: guideFor(false),
  isSource,
  isTest,
  parses: async (path, text) => !isSource(path) || withTree(grammarOf(path), text, (root) => !root.hasError),
  outline: async (path, text) => (isSource(path) ? outline(path, text) : ''),
  placeholders: (files) => placeholders(sourcesOf(files)),
  dependencies,
  requested,
  kindOf,
  manifest,
  caseTests,
  commands,
  toolchain: async (cacheDir) => (await import('./toolchain.js')).openToolchain(cacheDir),
};

export const typescript: Language = {
  ...javascript,
  name: 'typescript',
  title: 'TypeScript',
  tag: 'typescript',
  entry: 'main.ts',
  guide: guideFor(true),
};
