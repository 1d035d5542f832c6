interface KnownLanguage {
  name: string;
  title: string;
  entry: string;
  /** The first is the usual one. */
  extensions: string[];
  aliases: string[];
}

function known(name: string, title: string, entry: string, extensions: string, aliases = ''): KnownLanguage {
  return { name, title, entry, extensions: extensions.split(' '), aliases: aliases.split(' ').filter(Boolean) };
}

/** The first four are checked; the others are only written. */
export const knownLanguages: KnownLanguage[] = [
  known('python', 'Python', 'main.py', 'py pyw', 'py python3 py3 cpython'),
  known('javascript', 'JavaScript', 'main.js', 'js mjs cjs jsx', 'js node nodejs node.js ecmascript mjs cjs'),
  known('typescript', 'TypeScript', 'main.ts', 'ts mts cts tsx', 'ts tsx'),
  known('web', 'HTML, CSS and JavaScript', 'index.html', 'html htm css', 'html html5 css page webpage browser'),
  known('go', 'Go', 'main.go', 'go', 'golang'),
  known('rust', 'Rust', 'main.rs', 'rs', 'rs'),
  known('java', 'Java', 'Main.java', 'java'),
  known('kotlin', 'Kotlin', 'Main.kt', 'kt kts', 'kt'),
  known('scala', 'Scala', 'Main.scala', 'scala'),
  known('c', 'C', 'main.c', 'c h'),
  known('c++', 'C++', 'main.cpp', 'cpp cc cxx hpp h', 'cpp cxx'),
  known('c#', 'C#', 'Program.cs', 'cs', 'csharp cs'),
  known('f#', 'F#', 'Program.fs', 'fs', 'fsharp'),
  known('ruby', 'Ruby', 'main.rb', 'rb', 'rb'),
  known('php', 'PHP', 'main.php', 'php'),
  known('perl', 'Perl', 'main.pl', 'pl pm'),
  known('swift', 'Swift', 'main.swift', 'swift'),
  known('dart', 'Dart', 'main.dart', 'dart'),
  known('lua', 'Lua', 'main.lua', 'lua'),
  known('r', 'R', 'main.R', 'r'),
  known('julia', 'Julia', 'main.jl', 'jl'),
  known('haskell', 'Haskell', 'Main.hs', 'hs'),
  known('ocaml', 'OCaml', 'main.ml', 'ml'),
  known('elixir', 'Elixir', 'main.exs', 'exs ex'),
  known('erlang', 'Erlang', 'main.erl', 'erl'),
  known('clojure', 'Clojure', 'main.clj', 'clj'),
  known('zig', 'Zig', 'main.zig', 'zig'),
  known('fortran', 'Fortran', 'main.f90', 'f90'),
  known('cython', 'Cython', 'main.pyx', 'pyx'),
  known('bash', 'Bash', 'main.sh', 'sh bash', 'sh shell'),
  known('powershell', 'PowerShell', 'main.ps1', 'ps1', 'pwsh'),
];

export function knownByName(name: string): KnownLanguage | undefined {
  const lower = name.trim().toLowerCase();
  const unversioned = lower.slice(0, 40).replace(/[ -]?v?\d[\d.]*\+?$/, '');
  return knownLanguages.find((each) => [each.name, ...each.aliases].some((a) => a === lower || a === unversioned));
}

export function extensionOf(path: string): string {
  return /\.([^./]{1,12})$/.exec(path)?.[1]?.toLowerCase() ?? '';
}

export function knownByPath(path: string): KnownLanguage | undefined {
  const extension = extensionOf(path);
  return knownLanguages.find((each) => each.extensions.includes(extension));
}
