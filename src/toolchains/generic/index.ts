import { posix } from 'node:path';
import type { Language, Toolchain, Units } from '../language.js';
import { extensionOf } from '../paths.js';
import { generalRules } from '../rules.js';

/** The tools of a language of which nothing is run but the project's own commands. */
export function idleToolchain(title: string): Toolchain {
  return {
    description: `${title} (written, never run)`,
    install: async (names) => ({
      packages: names.map((name) => ({ name, status: 'failed', detail: `Surefoot installs no ${title} packages.` })),
      files: new Map(),
    }),
    boxSetup: async ({ dir }) => ({ project: dir }),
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

/** A language that Surefoot can write but not check, as far as `own` does not say otherwise. */
export function genericLanguage(own: Pick<Language, 'name'> & Partial<Language>): Language {
  const word = own.name.replace(/[^a-z0-9]/g, '').slice(0, 12) || 'txt';
  const { extensions = [word], title = own.name.charAt(0).toUpperCase() + own.name.slice(1) } = own;
  return {
    title,
    extensions,
    aliases: [],
    tag: word,
    entry: `main.${extensions[0]}`,
    checked: false,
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
    toolchain: async () => idleToolchain(title),
    ...own,
  };
}

const make: Units = {
  sources: /\.(?:c|h|cc|cpp|hpp|sh)$/,
  manifests: ['Makefile'],
  holdsTests: () => false,
  commands: (files, dir) => ({ tests: /^test *:/m.test(files.get(posix.join(dir, 'Makefile')) ?? '') && 'make test' }),
};

function written(title: string, extensions: string, aliases = '', rest: Partial<Language> = {}): Language {
  const lists = { extensions: extensions.split(' '), aliases: aliases.split(' ').filter(Boolean) };
  return genericLanguage({ name: title.toLowerCase(), title, ...lists, ...rest });
}

export const writtenOnly: Language[] = [
  written('Kotlin', 'kt kts', 'kt', { entry: 'Main.kt' }),
  written('Scala', 'scala', '', { entry: 'Main.scala' }),
  written('C', 'c h', '', { units: make, tags: { 'c h cc cpp hpp': 'c h cpp c++' } }),
  written('C++', 'cpp cc cxx hpp h', 'cpp cxx', { units: make, tag: 'cpp' }),
  written('C#', 'cs', 'csharp cs', { entry: 'Program.cs', tag: 'csharp' }),
  written('F#', 'fs', 'fsharp', { entry: 'Program.fs', tag: 'fsharp' }),
  written('Ruby', 'rb', 'rb', { tags: { rb: 'ruby rb' } }),
  written('PHP', 'php', '', { tags: { php: 'php' } }),
  written('Perl', 'pl pm'),
  written('Swift', 'swift'),
  written('Dart', 'dart'),
  written('Lua', 'lua'),
  written('R', 'r', '', { entry: 'main.R' }),
  written('Julia', 'jl', 'jl'),
  written('Haskell', 'hs', 'hs', { entry: 'Main.hs' }),
  written('OCaml', 'ml'),
  written('Elixir', 'exs ex'),
  written('Erlang', 'erl'),
  written('Clojure', 'clj'),
  written('Zig', 'zig'),
  written('Fortran', 'f90'),
  written('Cython', 'pyx'),
  written('Bash', 'sh bash', 'sh shell', { units: make, spelling: '[Bb]ash' }),
  written('PowerShell', 'ps1', 'pwsh'),
];
