import { isAbsolute, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import prettyMs from 'pretty-ms';
import { quote } from 'shell-quote';
import sliceAnsi from 'slice-ansi';
import type { StepStatus } from '../../../core/events.js';
import type { RunUsage } from '../../../core/result.js';
import type { Cli } from '../command.js';
import { type Colour, type Style, safe } from './style.js';

export const marks = {
  good: ['✓', 'green'],
  bad: ['✗', 'red'],
  doubt: ['!', 'yellow'],
  none: ['-', 'dim'],
} satisfies Record<string, [string, Colour]>;
export type Mark = keyof typeof marks;

export const stepMarks: Record<StepStatus, Mark> = {
  done: 'good',
  skipped: 'none',
  'timed-out': 'doubt',
  failed: 'bad',
};

export function mark(kind: Mark, style: Style): string {
  const [sign, colour] = marks[kind];
  return style[colour](sign);
}

export const number = (value: number): string => value.toLocaleString('en-US');
export const plural = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
export const duration = (ms: number): string => prettyMs(Math.round(ms), { secondsDecimalDigits: ms < 10_000 ? 1 : 0 });

export function cost({ costUsd, estimated }: Pick<RunUsage, 'costUsd' | 'estimated'>): string {
  if (costUsd === null) return 'unknown';
  if (costUsd === 0) return '$0';
  return `${estimated ? 'about ' : ''}$${costUsd < 0.1 ? Number(costUsd.toPrecision(2)) : costUsd.toFixed(2)}`;
}

/** Cuts one line to a number of screen columns. */
export function fit(line: string, columns: number): string {
  const shown = sliceAnsi(line, 0, columns);
  return sliceAnsi(line, 0, columns + 2) === shown ? line : `${sliceAnsi(line, 0, columns - 1)}…`;
}

export function indent(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

/** A path as one word of a shell command: relative where it lies under the working folder. */
export function shellPath(path: string, cwd: string): string {
  const near = relative(cwd, path) || '.';
  const shown = near.startsWith('..') || isAbsolute(near) ? resolve(path) : near.replace(/^[-~]/, './$&');
  return safe(quote([shown]));
}

/** How the user started Surefoot, so that a suggested command can be pasted. */
export function launcher({ env, cwd }: Pick<Cli, 'env' | 'cwd'>): string {
  if (env.npm_lifecycle_event === 'npx') return 'npx surefoot';
  if (env.npm_lifecycle_event !== 'start' || env.npm_package_name !== 'surefoot') return 'surefoot';
  const root = shellPath(fileURLToPath(new URL('../../../..', import.meta.url)), cwd);
  return root === '.' ? 'npm start --' : `npm --prefix ${root} start --`;
}
