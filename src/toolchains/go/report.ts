import { posix } from 'node:path';
import { z } from 'zod';
import type { Files } from '../../core/snapshot.js';
import type { Coverage, Reported, TestOutcome } from '../language.js';
import { recordsOf } from '../outcomes.js';
import { brief } from '../printed.js';
import { holdsTests, localPath } from './project.js';

/** Runs in the box, behind `go test -json`: keeps the events, and prints what `go test` would have printed. */
export function relay(load: NodeJS.Require, report: string): void {
  const fs: typeof import('node:fs') = load('node:fs');
  const { createInterface }: typeof import('node:readline') = load('node:readline');
  const held = new Map<string, string>();
  const file = fs.openSync(report, 'a');
  function release(chosen: (key: string) => boolean, show: boolean): void {
    for (const [key, text] of held) {
      if (!chosen(key)) continue;
      // Plain `go test` prints the heading of a failure before what the test logged.
      if (show) process.stdout.write(text.replace(/^([\s\S]*?)^(\s*--- FAIL.*\n)/m, '$2$1'));
      held.delete(key);
    }
  }
  createInterface({ input: process.stdin }).on('line', (line) => {
    if (!/^\{"(?:Time|Action|ImportPath)":.*\}$/.test(line)) return console.log(line);
    fs.writeSync(file, `${line}\n`);
    const { Action, Package, Test, Output = '' } = JSON.parse(line);
    const key = `${Package} ${Test ?? ''}`;
    if (Test && Action === 'output') held.set(key, (held.get(key) ?? '') + (/^=== /.test(Output) ? '' : Output));
    else if (['pass', 'skip', 'fail'].includes(Action))
      release((each) => (Test ? each === key : each.startsWith(key)), Action === 'fail');
    else if (Output !== 'PASS\n') process.stdout.write(Output);
  });
}

const event = z.object({
  Action: z.string(),
  Package: z.string(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});
const statuses: Record<string, TestOutcome['status']> = { pass: 'pass', fail: 'fail', skip: 'not-run' };

/** The tests of `go test -json`. It is complete if each package's test program got to its own last word. */
export function readEvents(log: Uint8Array, files: Files, printed: string): Reported {
  type Seen = { status?: TestOutcome['status']; output: string };
  const packages = new Map<string, Map<string, Seen>>();
  for (const record of recordsOf(log)) {
    const { data } = event.safeParse(record);
    if (!data) continue;
    const tests = packages.get(data.Package) ?? new Map<string, Seen>();
    const seen = tests.get(data.Test ?? '') ?? { output: '' };
    packages.set(data.Package, tests.set(data.Test ?? '', seen));
    if (!/^(?:=== |\s*--- )/.test(data.Output ?? '')) seen.output += data.Output ?? '';
    // With -count, one failure is enough.
    if (seen.status !== 'fail') seen.status = statuses[data.Action] ?? seen.status;
  }

  let complete = packages.size > 0;
  const outcomes = [...packages].flatMap(([name, tests]) => {
    const dir = localPath(files, name) ?? '.';
    const own = [...files].filter(([path]) => holdsTests(path) && posix.dirname(path) === dir);
    const declared = new Map(
      own.flatMap(([path, text]) => [...text.matchAll(/^func (\w+)\(/gm)].map(([, test]) => [test, path])),
    );
    const whole = tests.get('');
    tests.delete('');
    const failed = [...tests.values()].some(({ status }) => status !== 'pass' && status !== 'not-run');
    const unbuilt = /\[(?:build|setup) failed\]/.test(whole?.output ?? '');
    // The compiler's words belong to no test.
    if (whole && unbuilt) whole.output = (printed.match(/^\S+\.go:\d+:.*\n(?:\t.*\n)*/gm) ?? [whole.output]).join('');
    complete &&= unbuilt || whole?.status === 'not-run' || /^(?:PASS|FAIL)$/m.test(whole?.output ?? '');
    // A package fails by itself when it does not compile, or panics before or after its tests.
    if (whole?.status === 'fail' && !failed) tests.set('', whole);
    return [...tests].flatMap(([test, { status = 'fail', output }]): TestOutcome[] => {
      if (test.startsWith('Benchmark')) return [];
      const file = declared.get(test.split('/')[0]) ?? own[0]?.[0] ?? dir;
      return [
        {
          id: test ? `${file}::${test}` : file,
          file,
          name: test,
          status,
          detail: status === 'pass' ? '' : brief(output),
        },
      ];
    });
  });
  return { tests: outcomes, complete };
}

/** The lines that ran, from a cover profile. A file that it does not list is unknown. */
export function readProfile(profile: string, files: Files): Coverage {
  const coverage = new Map<string, Set<number>>();
  const paths = new Map<string, string | undefined>();
  for (const [, name = '', first, last, count] of profile.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm)) {
    if (!paths.has(name)) paths.set(name, localPath(files, name));
    const path = paths.get(name);
    if (path === undefined) continue;
    const lines = coverage.get(path) ?? new Set();
    coverage.set(path, lines);
    for (let line = Number(first); count !== '0' && line <= Number(last); line++) lines.add(line);
  }
  return coverage;
}
