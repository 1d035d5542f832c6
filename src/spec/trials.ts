import type { Case } from '../core/evidence.js';
import { hashValue } from '../core/hash.js';
import type { Target } from '../core/task.js';
import { splitBlocks } from './blocks.js';
import { titleOf } from './examples.js';
import { exercises, withLauncher } from './shell.js';
import { toScript } from './steps.js';
import type { Entry } from './transcript.js';

const mostTrials = 5;
const succeeds: Entry = { command: 'echo $?', output: ['0'] };

/** Trials are inputs without outputs: each is one run of the program, after the lines that make its files. */
export function readTrials(reply: string, target: Target): Case[] {
  const lines = splitBlocks(reply)
    .filter(({ kind }) => kind === 'fenced')
    // The last line of a block that was cut off may be half a command.
    .flatMap(({ lines, closed }) => (closed ? lines : lines.slice(0, -1)))
    .map((line) => line.trim().replace(/^\$ /, ''))
    .filter((line) => line !== '');
  const trials = new Map<string, Case>();
  let entries: Entry[] = [];
  for (const command of lines) {
    const runs = exercises(withLauncher(command, target), target);
    if (runs || / > ?\S+$/.test(command)) entries.push({ command, output: [] });
    if (!runs) continue;
    const script = toScript([...entries, succeeds], target);
    entries = [];
    if (typeof script === 'string') continue;
    const id = `case:agreed-${hashValue(script).slice(0, 6)}`;
    trials.set(id, { id, source: 'tester', agreed: true, title: titleOf(script, target), ...script });
  }
  return [...trials.values()].slice(0, mostTrials);
}

export function withOutput(trial: Case, stdout: string): Case {
  const steps = trial.steps.map((step) => (step === trial.steps.at(-1) ? { ...step, stdout: `${stdout}\n` } : step));
  return { ...trial, steps };
}
