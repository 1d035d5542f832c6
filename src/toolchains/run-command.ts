import { randomUUID } from 'node:crypto';
import type { Box } from '../sandbox/sandbox.js';
import { added, compilerErrors, type Failure } from './failures.js';
import type { Command, Coverage, Project, TestOutcome, Trace, Watch } from './language.js';
import { watchFolder } from './language.js';
import { hookFailures, hookObstacle } from './pre-commit.js';
import { limits, steady, trimTraceback, wasKilled, withoutNoise } from './printed.js';
import { ecosystems } from './units.js';

export { added, type Failure };

export interface Ran {
  passed: boolean;
  output: string;
  failures: Failure[];
  /** From the runner's own report. Absent where none is known, and `failures` are read from the output. */
  tests?: TestOutcome[];
  coverage?: Coverage;
  /** It examined no file, or found no test. */
  idle?: boolean;
  /** Why it says nothing about the code, such as a runner that is not installed. */
  obstacle?: string;
  /** A limit, a signal or an exit ended it before its report, so it does not name every failure. */
  cutShort?: boolean;
}

const commandMs = 600_000;
const missing =
  /^(?:ba)?sh: (?:line )?(?:\d+: )?(\S+): (?:command )?not found$|^make(?:\[\d+\])?: ([\w-]+): (?:No such file or directory|Command not found)$|^\S*python[\d.]*: No module named (\w+)$/m;

const longestLine = 600;

/** What a command's output names as failing. A command may start any runner, so every ecosystem reads it. */
export function failuresIn(output: string, checks: Command['checks']): Failure[] {
  const lines = output.split('\n').map((line) => line.slice(0, longestLine).trimEnd());
  if (checks === 'hooks') return hookFailures(lines);
  return checks === 'tests' ? ecosystems.flatMap((units) => units.failures?.(lines) ?? []) : compilerErrors(lines);
}

/** Why a failed command says nothing about the code, if its output shows that. */
export function obstacleIn(output: string): string | undefined {
  const tool = missing.exec(output)?.slice(1).join('');
  if (tool) return `It needs \`${tool}\`, which is not installed.`;
  return hookObstacle(output) ?? ecosystems.map((units) => units.obstacle?.(output)).find(Boolean);
}

const freshFolder = (): string => `${watchFolder}-${randomUUID().slice(0, 8)}`;

function joined(all: Coverage[]): Coverage {
  return new Map(all.flatMap((coverage) => [...coverage]));
}

/** Variables for any commands in this box, such as a case's, and what they have run once they have ended. */
export async function traceLines(box: Box, project: Project): Promise<Trace> {
  const folder = freshFolder();
  const traces = await Promise.all(ecosystems.flatMap((units) => units.trace?.(box, project, folder) ?? []));
  return {
    env: Object.assign({}, ...traces.map(({ env }) => env)),
    read: async () => joined(await Promise.all(traces.map((trace) => trace.read()))),
  };
}

/** Runs one of the project's commands, in a box of `Toolchains.openBox`. */
export async function runCommand(
  box: Box,
  project: Project,
  command: Command,
  { coverage = false, timeMs = commandMs } = {},
): Promise<Ran> {
  const { dir, checks } = command;
  const folder = freshFolder();
  const watches: Watch[] = [];
  let { line } = command;
  for (const units of checks === 'tests' ? ecosystems : []) {
    const watch = await units.watch?.({ box, project, command: { ...command, line }, folder, coverage });
    if (watch) watches.push(watch);
    line = watch?.line ?? line;
  }
  const trace = coverage ? await traceLines(box, project) : undefined;
  const env = Object.assign({}, trace?.env, ...watches.map((watch) => watch.env));
  const preludes = ecosystems.flatMap((units) => units.prelude?.(project.files, box.workDir) ?? []);
  const script = ['exec 2>&1', ...(checks === 'format' ? [] : preludes), line].join('\n');
  const exit = await box.run({ argv: ['bash', '-c', script], cwd: dir, env, timeMs });

  const tidy = (text: string): string =>
    withoutNoise(steady(text, [box.workDir, project.dir])).replaceAll(folder, watchFolder);
  const printed = tidy(exit.stdout + exit.stderr);
  const reports = (await Promise.all(watches.map((watch) => watch.read(exit.stdout)))).filter((each) => each !== null);
  const tests = reports.flatMap((report) => report.tests).map((test) => ({ ...test, detail: tidy(test.detail) }));
  const unfinished = reports.some(({ complete }) => !complete);
  const failed = tests.filter(({ status }) => status === 'fail');
  const passed = exit.code === 0 && !exit.limit && !unfinished && failed.length === 0;
  const ending = exit.limit ? limits[exit.limit].detail : unfinished ? 'The test runner ended without its report.' : '';
  const named = failed.map(({ id, detail }) => ({
    name: id,
    lines: [`FAILED ${id}`, ...trimTraceback(detail).split('\n')],
  }));
  return {
    passed,
    output: `${printed.trim()}\n${ending}`.trim(),
    failures: passed || named.length > 0 ? named : failuresIn(printed, checks),
    ...(reports.length > 0 && { tests }),
    ...(trace && { coverage: joined([await trace.read(), ...reports.flatMap((each) => each.coverage ?? [])]) }),
    idle:
      reports.length > 0
        ? !unfinished && tests.every(({ status }) => status === 'not-run')
        : ecosystems.some(({ idle }) => idle?.test(printed)),
    cutShort: exit.limit !== null || wasKilled(exit) || unfinished,
    obstacle: passed ? undefined : obstacleIn(printed),
  };
}

export interface LostTest extends Failure {
  test: TestOutcome;
  /** It passed, and its file runs no fewer tests than it did. */
  mayBeRenamed: boolean;
}

/**
 * The tests that ran before and are now skipped or gone. In a file that was not changed, a test may go by another name
 * as long as no fewer run, since titles are often made from the code's own data.
 */
export function lostTests(before: Ran, after: Ran, changed: string[]): LostTest[] {
  const ran = ({ tests = [] }: Ran): TestOutcome[] => tests.filter(({ status }) => status !== 'not-run');
  const counts = new Map<string, number>();
  for (const [tests, step] of [
    [ran(before), -1],
    [ran(after), 1],
  ] as const)
    for (const { file } of tests.filter(({ name }) => name !== '')) counts.set(file, (counts.get(file) ?? 0) + step);
  const skipped = new Set(after.tests?.filter(({ status }) => status === 'not-run').map(({ id }) => id));
  const present = new Set(ran(after).map(({ file }) => file));
  const unloaded = new Set(
    ran(after).flatMap(({ file, name, status }) => (name === '' && status === 'fail' ? file : [])),
  );
  const named = (each: Ran): { name: string; test: TestOutcome }[] =>
    ran(each).map((test) => ({ name: test.id, test }));
  return added(named(after), named(before))
    .filter(({ test: { id, file, name, status } }) => {
      // A file that did not load, or a failing part or hook of a test, is listed only as long as it fails.
      const isSymptom =
        name === '' ||
        (status === 'fail' && /^\S+ [[(]|" (?:before|after)|^"(?:before|after)|^Unhandled errors$/.test(name));
      if (isSymptom && (present.has(file) || /^\.?$/.test(file))) return false;
      return !unloaded.has(file) && (skipped.has(id) || changed.includes(file) || (counts.get(file) ?? 0) < 0);
    })
    .map(({ name, test }) => ({
      ...{
        name,
        test,
        mayBeRenamed: test.status === 'pass' && !skipped.has(name) && (counts.get(test.file) ?? 0) >= 0,
      },
      lines: [`${name} ran before the change, and is now ${skipped.has(name) ? 'skipped' : 'gone'}.`],
    }));
}
