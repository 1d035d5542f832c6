import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { reported } from '../failures.js';
import { askCompiler } from '../generic/compiler.js';
import { genericLanguage, idleToolchain } from '../generic/index.js';
import type { Language, Toolchain, Units } from '../language.js';
import { shellPath } from '../paths.js';
import { mutation } from './mutation.js';

const units: Units = {
  sources: /\.rs$/,
  manifests: ['Cargo.toml'],
  holdsTests: (path) => /(?:^|\/)tests\/[^/]*\.rs$/.test(path),
  commands: (files, dir) =>
    files.has(posix.join(dir, 'Cargo.toml'))
      ? { build: 'cargo check --message-format short', tests: 'cargo test --no-fail-fast' }
      : { build: files.has('main.rs') && 'rustc --edition 2021 --error-format short -o "$TMPDIR/main" main.rs' },
  commandForFile: (_files, [dir = '.'], path) => ({
    dir,
    line: `cargo test --test ${shellPath(posix.parse(path).name)}`,
  }),
  newTest: (_files, [dir = '.']) => ({ folder: posix.join(dir, 'tests'), name: (topic) => `${topic}_test.rs` }),
  failures: (lines) =>
    reported(lines, /^test (.+) \.\.\. FAILED$/, (line, name) => line === `---- ${name} stdout ----`),
};

async function toolchain(): Promise<Toolchain> {
  const [root = ''] = await askCompiler('Rust', ['rustc', '--print', 'sysroot'], 'Install it from https://rustup.rs.');
  const { execa } = await import('execa');
  const cargo = process.env.CARGO_HOME ?? join(homedir(), '.cargo');
  // Not all of Cargo's folder, which holds the token for publishing.
  const readable = [root, join(cargo, 'registry'), join(cargo, 'git')];
  const env = { CARGO_HOME: cargo, CARGO_NET_OFFLINE: 'true' };
  return {
    ...idleToolchain('Rust'),
    description: `Rust ${(await execa(join(root, 'bin/rustc'), ['-V'])).stdout.split(' ')[1]}`,
    boxSetup: async ({ dir }) => ({ project: dir, readable, path: [join(root, 'bin')], env }),
  };
}

export const rust: Language = genericLanguage({
  name: 'rust',
  extensions: ['rs'],
  aliases: ['rs'],
  tags: { rs: 'rust rs' },
  checked: true,
  mutation: () => mutation,
  units,
  toolchain,
});
