import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import { reported } from '../failures.js';
import type { Units } from '../language.js';
import { relative, shellPath, within } from '../paths.js';
import { trace, traced } from './coverage.js';
import { manifestsOf } from './project.js';
import { readRun } from './report.js';

export const missingCrates =
  /offline mode|--offline was specified|attempting to make an HTTP request|failed to download/;

const settings =
  /(?:^|\/)(?:Cargo\.toml|Makefile|justfile|\.pre-commit-config\.yaml)$|^\.github\/workflows\/|^\.gitlab-ci\.yml$/;
export const usesClippy = (files: Files): boolean =>
  [...files].some(
    ([path, text]) => /(?:^|\/)\.?clippy\.toml$/.test(path) || (settings.test(path) && /\bclippy\b/.test(text)),
  );

export const units: Units = {
  sources: /\.rs$/,
  manifests: ['Cargo.toml'],
  holdsTests: (path) => /(?:^|\/)tests\/[^/]*\.rs$/.test(path),
  commands(files, dir, changed) {
    const manifest = files.get(posix.join(dir, 'Cargo.toml'));
    if (manifest === undefined) {
      return { build: files.has('main.rs') && 'rustc --edition 2021 --error-format short -o "$TMPDIR/main" main.rs' };
    }
    const tested = [...files].some(
      ([path, text]) => within(dir, path) && path.endsWith('.rs') && /#\[[\w:]*test\b|\/\/[/!] ```/.test(text),
    );
    const sources = changed.filter((path) => path.endsWith('.rs'));
    const edition = /^edition\s*=\s*"(\d+)"/m.exec(`${manifest}\n${files.get('Cargo.toml')}`)?.[1] ?? '2015';
    // Given a path, rustfmt would format the file's modules too.
    const rustfmt = `rustfmt --edition ${edition} < "$f" > "$TMPDIR/f"`;
    return {
      build: 'cargo build --message-format short',
      tests: tested && 'cargo test --no-fail-fast',
      lint: usesClippy(files) && 'cargo clippy --all-targets --message-format short -- -D warnings',
      format: sources.length > 0 && `for f in ${relative(dir, sources)}; do ${rustfmt} && cat "$TMPDIR/f" > "$f"; done`,
    };
  },
  commandForFile: (_files, [dir = '.'], path) => ({
    dir,
    line: `cargo test --test ${shellPath(posix.parse(path).name)}`,
  }),
  newTest: (_files, [dir = '.']) => ({ folder: posix.join(dir, 'tests'), name: (topic) => `${topic}_test.rs` }),
  obstacle(output) {
    const part = /no such command: `(clippy|fmt)`/.exec(output)?.[1];
    if (part) return `It needs \`cargo ${part}\`, which is not installed.`;
    const newer = /requires rustc (\d[\d.]*)/.exec(output)?.[1];
    if (newer) return `It needs Rust ${newer} or later.`;
    return /^error/m.test(output) && missingCrates.test(output)
      ? 'Its crates are not on this machine. Pass --install, or run `cargo fetch` in the project.'
      : undefined;
  },
  failures: (lines) =>
    reported(lines, /^test (.+) \.\.\. FAILED$/, (line, name) => line === `---- ${name} stdout ----`),
  trace,
  watch: async ({ project: { files }, command: { line, dir } }) => ({
    ...(manifestsOf(files).size > 0 && { line: traced(line, files) }),
    read: async (output) => readRun(output, files, dir),
  }),
};
