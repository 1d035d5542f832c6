import { posix } from 'node:path';
import { quote } from 'shell-quote';
import type { Files } from '../../core/snapshot.js';
import type { Box } from '../../sandbox/sandbox.js';
import { allBut, tracedBy, untraced } from '../compiled/coverage.js';
import { named } from '../compiled/tools.js';
import type { Coverage, Project, Trace } from '../language.js';
import { shell } from '../tool-box.js';

/** To be counted, the project's own crates are compiled from nothing. Beyond this size that costs more than it saves. */
const mostChars = 500_000;
/** Only the tools of rustc's own LLVM read its profiles. `rustup component add llvm-tools` puts them here. */
const findTools = 'tools=$(rustc --print target-libdir)/../bin';

/** Cargo wraps only the workspace's own crates, so the dependencies stay compiled. It notes each program that it makes. */
const wrapper = `#!/bin/bash
for word; do
  case $last in --crate-name) name=$word;; --out-dir) dir=$word;; esac
  case $word in extra-filename=*) extra=\${word#*=};; esac
  last=$word
done
[ -z "$dir" ] || echo "$dir/$name$extra" >> "\${0%/*}/programs"
exec "$@" -C instrument-coverage
`;

const start = (folder: string): string => `${findTools}
if [ -x "$tools/llvm-cov" ] && compgen -G "$tools/../lib/libprofiler_builtins*" > /dev/null; then
  export RUSTC_WORKSPACE_WRAPPER=${quote([`${folder}/rustc`])} LLVM_PROFILE_FILE=${quote([`${folder}/%p.profraw`])}
fi
`;

// A program that was killed, as a server is, leaves an empty profile. Nothing is known then.
const report = `${findTools}; cd "$1" || exit
for profile in *.profraw; do [ -s "$profile" ] || exit; done
while read -r program; do [ ! -f "$program" ] || objects+=(-object "$program"); done < programs
"$tools/llvm-profdata" merge -sparse *.profraw -o all.profdata &&
  "$tools/llvm-cov" export -format=lcov -instr-profile all.profdata -ignore-filename-regex '/\\.cargo/|^/rustc/' "\${objects[@]}" > lcov`;

/** Stable Rust counts nothing in the examples of documentation, so a command that may run them is not traced. */
export function traced(line: string, files: Files): string {
  const hasExamples = [...named(files, /\.rs$/).values()].some((text) =>
    /\/\/[/!] *```|doc *= *include_str/.test(text),
  );
  return hasExamples && !line.startsWith('cargo test --test ') ? line : tracedBy('SUREFOOT_RUST_COVER', line);
}

function readLcov(lcov: string, files: Files, workDir: string): Coverage {
  const missed = new Map<string, Set<number>>();
  const ran = new Set<string>();
  for (const record of lcov.split(/^SF:/m).slice(1)) {
    const path = posix.relative(workDir, record.slice(0, record.indexOf('\n')));
    const text = files.get(path);
    // Such a function may run as the program is compiled.
    if (text === undefined || /\bconst fn\b/.test(text)) continue;
    const lines = text.split('\n');
    const own = new Set<number>();
    for (const [, line, count] of record.matchAll(/^DA:(\d+),(\d+)/gm)) {
      if (count === '0') own.add(Number(line));
      else ran.add(/\bfn (\w+)/.exec(lines[Number(line) - 1] ?? '')?.[1] ?? '');
    }
    missed.set(path, own);
  }
  return allBut(missed, files, ran);
}

export async function trace(box: Box, { files }: Project, folder: string): Promise<Trace> {
  const code = [...named(files, /\.rs$/).values()].join('');
  // A program that is started without the variables leaves no profile.
  if (!code || code.length > mostChars || code.includes('env_clear')) return untraced;
  const [own, full] = [`${folder}/rust`, posix.join(box.workDir, folder, 'rust')];
  await box.write(`${own}/rustc`, wrapper, { executable: true });
  await box.write(`${own}/start`, start(full));
  return {
    env: { SUREFOOT_RUST_COVER: `${full}/start` },
    async read() {
      const isMade = (await box.read(`${own}/programs`)) && (await shell(box, report, [own])).ok;
      const lcov = isMade ? await box.read(`${own}/lcov`) : null;
      return readLcov(Buffer.from(lcov ?? []).toString(), files, box.workDir);
    },
  };
}
