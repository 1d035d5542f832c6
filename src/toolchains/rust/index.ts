import type { Case } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import type { CaseSetting } from '../cases.js';
import { deliveredCases, runnerText } from '../compiled/cases.js';
import { markTests, outlineOf, placeholdersIn } from '../compiled/source.js';
import { named } from '../compiled/tools.js';
import { genericLanguage } from '../generic/index.js';
import type { Language } from '../language.js';
import { commentedOut } from '../outcomes.js';
import { generalRules } from '../rules.js';
import { mutation } from './mutation.js';
import { bareLock, binaryOf, declared, newManifest, typed } from './project.js';
import { units } from './units.js';

const isTest = (path: string): boolean => /(?:^|\/)tests\//.test(path);

function caseTests(cases: Case[], entry: string, setting: CaseSetting): Files {
  const tests = deliveredCases(cases, typed, setting).map(({ name, title, port, files, steps }) => {
    const given = files.map((file) => `(${file.join(', ')})`).join(', ');
    const lines = steps.map((step) => `        (${step.join(', ')}),\n`).join('');
    return `\n// ${title}\n#[test]\n#[rustfmt::skip]\nfn ${name}() {\n    run(${port}, &[${given}], &[\n${lines}    ]);\n}\n`;
  });
  const program = `\nconst PROGRAM: &str = env!("CARGO_BIN_EXE_${binaryOf(setting.files, entry)}");\n`;
  return new Map([
    [
      'tests/cases.rs',
      [runnerText(new URL('case-runner.rs.txt', import.meta.url), setting), program, ...tests].join(''),
    ],
  ]);
}

export const rust: Language = genericLanguage({
  name: 'rust',
  extensions: ['rs'],
  aliases: ['rs'],
  tags: { rs: 'rust rs' },
  checked: true,
  mutation: () => mutation,
  entry: 'src/main.rs',
  typed,
  entryIn: (text) => /\bcargo run (?:-\S+ )*--bin ([\w-]+)/.exec(text)?.[1]?.replace(/.+/, 'src/bin/$&.rs'),
  units,
  guide: {
    rules: (kind) => [
      ...generalRules[kind],
      'The package is named app. Use only the standard library unless a crate is asked for, and list any crate in Cargo.toml.',
    ],
    opening: () => '',
    tests:
      'Write #[test] functions in files named tests/<topic>.rs. They can use the public items of src/lib.rs, if there is one, ' +
      'and start the program with std::process::Command::new(env!("CARGO_BIN_EXE_<the name in Cargo.toml>")).',
  },
  isTest,
  outline: async (path, text) => (path.endsWith('.rs') ? outlineOf('rust', text) : ''),
  placeholders: (files) => placeholdersIn('rust', named(files, /\.rs$/), /^todo!\(/),
  dependencies: async (files) => declared(files),
  declared: async (files) => declared(files),
  kindOf: async (files) =>
    [...named(files, /\.rs$/)].some(
      ([path, text]) =>
        !isTest(path) &&
        /\bTcpListener::bind\(|\bHttpServer::new\(|\bwarp::serve\(|\bServer::http\(|\brocket::build\(/.test(
          text.split('#[cfg(test)]')[0] ?? '',
        ),
    )
      ? 'server'
      : null,
  async manifest(files, entry) {
    const manifest = files.get('Cargo.toml') ?? newManifest(entry);
    const lock = bareLock(manifest);
    return new Map([
      ['Cargo.toml', manifest],
      ...(lock ? [['Cargo.lock', lock] as const] : []),
      ['.gitignore', files.get('.gitignore') ?? '/target\n'],
    ]);
  },
  scaffolds: () => ({ packages: [] }),
  caseTests,
  skipTests: async (_path, text, reasons) =>
    reasons.has('')
      ? commentedOut('//', text, reasons)
      : markTests(
          text,
          reasons,
          /^[ \t]*(?:pub )?(?:async )?fn (\w+)\(\)/gm,
          (head, reason) => `${/^\s*/.exec(head)?.[0]}#[ignore = ${reason}]\n${head}`,
        ),
  commands(files, entry) {
    const binary = binaryOf(files, entry);
    const several = named(files, /^src\/bin\//).size > 0;
    const tested = [...named(files, /\.rs$/).values()].some((text) => /#\[(?:\w+::)?test\b/.test(text));
    return {
      ...(binary && { run: `cargo run -q${several ? ` --bin ${binary}` : ''} --` }),
      ...(tested && { test: 'cargo test' }),
    };
  },
  toolchain: async (cacheDir) => (await import('./toolchain.js')).openToolchain(cacheDir),
});
