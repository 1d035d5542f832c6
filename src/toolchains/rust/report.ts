import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import type { Reported, TestOutcome } from '../language.js';
import { within } from '../paths.js';
import { brief } from '../printed.js';

const statuses: Record<string, TestOutcome['status']> = { ok: 'pass', FAILED: 'fail', ignored: 'not-run' };
const heading = /^ +(?:Running (?:unittests )?(\S+) \(.*?([\w-]+)-[\da-f]+\)|Doc-tests (\S+))$/m;

/**
 * The tests of `cargo test`, from the lines that its harness prints: stable Rust has no other report. It is complete
 * if each test program named as many tests as it announced, and got to its summary. Null if none was started.
 */
export function readRun(output: string, files: Files, dir: string): Reported | null {
  const programs = output.split(/^(?= +(?:Running|Doc-tests) )/m).filter((part) => heading.test(part));
  if (programs.length === 0) return null;
  const sources = [...files].filter(([path]) => path.endsWith('.rs') && within(dir, path));
  const counts = new Map<string, number>();
  let complete = true;

  const tests = programs.flatMap((part) => {
    const [, root, crate = ''] = heading.exec(part) ?? [];
    // What failed tests printed follows the results, and may look like anything.
    const results = part.replace(/^(?:failures|successes):$[\s\S]*?(?=^test result: |(?![\s\S]))/gm, '');
    const found = results
      .split(/^test (?!result: )/m)
      .slice(1)
      .flatMap((entry) => {
        const [, name, rest = ''] =
          /^(.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. ([\s\S]*)/.exec(entry) ?? [];
        // With one thread, what a test's own processes print comes before its result.
        const word = /^ignored/.exec(rest)?.[0] ?? /(ok|FAILED)$/m.exec(rest)?.[1];
        return name ? [{ name, status: statuses[word ?? ''] ?? 'fail' }] : [];
      });
    const announced = [...results.matchAll(/^running (\d+) tests?$/gm)].map((match) => Number(match[1]));
    const summaries = results.match(/^test result: /gm) ?? [];
    // A program with `harness = false` announces nothing.
    complete &&= summaries.length >= announced.length && found.length >= announced.reduce((a, b) => a + b, 0);
    const overflowed = /thread '([^']+)'[^']* has overflowed its stack/.exec(part)?.[1];
    if (overflowed && !found.some(({ name }) => name === overflowed)) found.push({ name: overflowed, status: 'fail' });
    if (/^error: test failed/m.test(part) && !found.some(({ status }) => status === 'fail'))
      found.push({ name: '', status: 'fail' });

    return found.map(({ name: printed, status }): TestOutcome => {
      const [, documented, item] = root ? [] : (/^(\S+) - ?(.*?) ?\(line \d+\)$/.exec(printed) ?? []);
      const name = documented ? `${item} (doc)`.trim() : printed;
      const file = documented ? posix.join(dir, documented) : fileOf(sources, root ?? '', crate, name);
      const count = (counts.get(`${file}::${name}`) ?? 0) + 1;
      counts.set(`${file}::${name}`, count);
      const distinct = count > 1 ? `${name} (${count})` : name;
      const said = part.split(`---- ${printed} stdout ----\n`)[1]?.split(/^(?:---- |failures:$|note: run with)/m)[0];
      const detail =
        status === 'fail' ? brief((said ?? part.slice(-500)).replace(/^(thread '.*?') \(\d+\)/gm, '$1')) : '';
      return { id: distinct ? `${file}::${distinct}` : file, file, name: distinct, status, detail };
    });
  });
  return { tests, complete };
}

/** Cargo names a test program by its first file, relative to a package that it does not name. */
function fileOf(sources: [string, string][], root: string, crate: string, test: string): string {
  const roots = sources.map(([path]) => path).filter((path) => path === root || path.endsWith(`/${root}`));
  const isNamed = (path: string): boolean =>
    path.replaceAll('-', '_').endsWith(`${crate}/${root}`.replaceAll('-', '_'));
  const first = roots.find(isNamed) ?? roots.sort((a, b) => a.length - b.length)[0] ?? root;
  const modules = test.split('::').slice(0, -1);
  const deepestFirst = modules.map((_, at) =>
    posix.join(posix.dirname(first), ...modules.slice(0, modules.length - at)),
  );
  const candidates = first.includes('src/') ? deepestFirst.flatMap((stem) => [`${stem}.rs`, `${stem}/mod.rs`]) : [];
  return candidates.find((path) => sources.some(([each]) => each === path)) ?? first;
}
