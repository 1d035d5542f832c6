import type { BoxSetup } from '../../sandbox/sandbox.js';
import type { Language, Toolchain } from '../language.js';
import { extensionOf, knownByName } from '../names.js';
import { generalRules } from '../rules.js';

function idleToolchain(name: string, title: string): Toolchain {
  let compiler: Promise<Omit<BoxSetup, 'project'>> | undefined;
  return {
    description: `${title} (written, never run)`,
    install: async (packages) =>
      packages.map((name) => ({ name, status: 'failed', detail: `Surefoot installs no ${title} packages.` })),
    async boxSetup({ dir }) {
      compiler ??= (await import('./compiler.js')).compilerSetup(name);
      return { project: dir, ...(await compiler) };
    },
    staticErrors: async () => null,
    start: () => null,
    crash: () => null,
    test: async (_box, _project, testFiles) =>
      testFiles.map((id) => ({
        id,
        file: id,
        name: '',
        status: 'not-run',
        detail: `Surefoot has no test runner for ${title}.`,
      })),
    close: async () => {},
  };
}

/** Any language that Surefoot can write but not check. */
export function genericLanguage(name: string): Language {
  const known = knownByName(name);
  const word = name.replace(/[^a-z0-9]/g, '').slice(0, 12) || 'txt';
  const extensions = known?.extensions ?? [word];
  const title = known?.title ?? name.charAt(0).toUpperCase() + name.slice(1);
  return {
    name,
    title,
    tag: { 'c++': 'cpp', 'c#': 'csharp', 'f#': 'fsharp' }[known?.name ?? ''] ?? word,
    entry: known?.entry ?? `main.${word}`,
    guide: {
      rules: (kind) => generalRules[kind],
      opening: () => '',
      tests: `Write tests in the way that is usual for ${title}, in a folder named tests.`,
    },
    isSource: (path) => extensions.includes(extensionOf(path)),
    isTest: (path) => /(?:^|\/)(?:tests?\/|spec\/|test_)|(?:[._](?:test|spec)|Tests?)\.\w+$/.test(path),
    parses: async () => true,
    // Without a grammar, the outer levels of indentation are the nearest thing to an interface.
    outline: async (_path, text) =>
      text
        .split(/\r?\n/)
        .filter((line) => /^\S|^(?: {1,4}|\t)(?:pub|public|def|fun|func|fn|function)\b/.test(line))
        .join('\n'),
    placeholders: async () => [],
    dependencies: async () => [],
    requested: () => [],
    kindOf: async () => null,
    manifest: async () => new Map(),
    caseTests: () => new Map(),
    commands: () => ({}),
    toolchain: async () => idleToolchain(name, title),
  };
}
