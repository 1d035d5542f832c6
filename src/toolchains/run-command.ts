import type { Box } from '../sandbox/sandbox.js';
import { added, compilerErrors, type Failure } from './failures.js';
import type { Command, Project } from './language.js';
import { limits, steady, wasKilled, withoutNoise } from './printed.js';
import { ecosystems } from './units.js';

export { added, type Failure };

export interface Ran {
  passed: boolean;
  output: string;
  failures: Failure[];
  /** Why it says nothing about the code, such as a runner that is not installed. */
  obstacle?: string;
  /** A limit or a signal ended it, so its output does not name every failure. */
  cutShort?: boolean;
}

const commandMs = 600_000;
const missing =
  /^(?:ba)?sh: (?:line )?(?:\d+: )?(\S+): (?:command )?not found$|^\S*python[\d.]*: No module named (\w+)$/m;

const longestLine = 600;

/** What a command's output names as failing. A command may start any runner, so every ecosystem reads it. */
export function failuresIn(output: string, checks: Command['checks']): Failure[] {
  const lines = output.split('\n').map((line) => line.slice(0, longestLine).trimEnd());
  return checks === 'tests' ? ecosystems.flatMap((units) => units.failures?.(lines) ?? []) : compilerErrors(lines);
}

/** Runs one of the project's commands, in a box of `Toolchains.openBox`. */
export async function runCommand(box: Box, project: Project, { dir, checks, line }: Command): Promise<Ran> {
  const preludes = ecosystems.flatMap((units) => units.prelude?.(project.files, box.workDir) ?? []);
  const script = ['exec 2>&1', ...preludes, line].join('\n');
  const exit = await box.run({ argv: ['bash', '-c', script], cwd: dir, timeMs: commandMs });
  const printed = withoutNoise(steady(exit.stdout + exit.stderr, [box.workDir, project.dir]));
  const passed = exit.code === 0 && !exit.limit;
  const tool = passed ? undefined : missing.exec(printed)?.slice(1).join('');
  return {
    passed,
    output: `${printed.trim()}\n${exit.limit ? limits[exit.limit].detail : ''}`.trim(),
    failures: passed ? [] : failuresIn(printed, checks),
    cutShort: exit.limit !== null || wasKilled(exit),
    obstacle: tool && `It needs \`${tool}\`, which is not installed.`,
  };
}
