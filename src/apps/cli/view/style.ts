import { stripVTControlCharacters } from 'node:util';
import type { Output } from '../command.js';

const codes = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39] };

export type Colour = keyof typeof codes;
export type Style = Record<Colour, (text: string) => string>;

export function isTerminal(stream: Output, env: NodeJS.ProcessEnv): boolean {
  return stream.isTTY === true && env.TERM !== 'dumb';
}

export function styleFor(stream: Output, env: NodeJS.ProcessEnv): Style {
  const coloured = isTerminal(stream, env) && !env.NO_COLOR;
  const entries = Object.entries(codes).map(([name, [on, off]]) => [
    name,
    (text: string): string => (coloured && text ? `\x1b[${on}m${text}\x1b[${off}m` : text),
  ]);
  return Object.fromEntries(entries);
}

/** Text from a model, a program or a file, with nothing left in it that a terminal would obey. */
export function safe(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/\p{Cc}\[[\d;]{0,40}m/gu, stripVTControlCharacters)
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\uFFFD');
}

export function oneLine(text: string): string {
  return safe(text).replace(/\s+/g, ' ').trim();
}

export function problemText(label: string, problem: { message: string; hint?: string }, style: Style): string {
  const hint = problem.hint ? `\n${safe(problem.hint)}` : '';
  return `${style.red(style.bold(`${label}:`))} ${safe(problem.message)}${hint}`;
}
