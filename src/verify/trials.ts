import type { Case } from '../core/evidence.js';
import { hashValue } from '../core/hash.js';
import type { Target } from '../core/task.js';
import { splitBlocks } from './blocks.js';
import { titleOf } from './examples.js';
import { callsOf, exercises, launchLine, programArguments, withLauncher } from './shell.js';
import { toScript } from './steps.js';
import type { Entry } from './transcript.js';

const mostTrials = 6;
const succeeds: Entry = { command: 'echo $?', output: ['0'] };

/** A case whose expected output is what two samples printed. */
export function isAgreed({ id }: { id: string }): boolean {
  return id.startsWith('case:agreed-');
}

/** Trials are inputs without outputs: each is one run of the program, after the lines that make its files. */
export function readTrials(reply: string, target: Target, boundaries: number[] = []): Case[] {
  const lines = splitBlocks(reply)
    .filter(({ kind }) => kind === 'fenced')
    // The last line of a block that was cut off may be half a command.
    .flatMap(({ lines, closed }) => (closed ? lines : lines.slice(0, -1)))
    .map((line) => line.trim().replace(/^\$ /, ''))
    .filter((line) => line !== '');
  const trials = new Map<string, Case>();
  let entries: Entry[] = [];
  for (const line of [...lines, ...atBoundaries(lines, target, boundaries)]) {
    const runs = exercises(withLauncher(line, target), target);
    // Output that is sent to a file could not be compared.
    const command = runs ? line.replace(/ >>? ?[\w./-]+$/, '') : line;
    if (runs || / > ?\S+$/.test(command)) entries.push({ command, output: [] });
    if (!runs) continue;
    const script = toScript([...entries, succeeds], target);
    entries = [];
    if (typeof script === 'string') continue;
    const id = `case:agreed-${hashValue(script).slice(0, 6)}`;
    trials.set(id, { id, source: 'tester', title: titleOf(script, target), ...script });
  }
  return [...trials.values()].slice(0, mostTrials);
}

/** Samples differ most at the requirement's own figures, so a program that takes one whole number is also given those. */
function atBoundaries(lines: string[], target: Target, boundaries: number[]): string[] {
  const launch = launchLine(target);
  const takesNumber = lines.some((line) =>
    callsOf(withLauncher(line, target)).some((call) => /^\d+$/.test(programArguments(call, target)?.join(' ') ?? '')),
  );
  const whole = boundaries.filter(Number.isInteger).toSorted((a, b) => b - a);
  const needsMore = lines.some((line) => /[|<]|^printf/.test(line));
  return launch && takesNumber && !needsMore ? whole.map((value) => `${launch} ${value}`) : [];
}

export function withOutput(trial: Case, stdout: string): Case {
  const steps = trial.steps.map((step) => (step === trial.steps.at(-1) ? { ...step, stdout: `${stdout}\n` } : step));
  return { ...trial, steps };
}
