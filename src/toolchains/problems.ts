import type { Files } from '../core/snapshot.js';
import type { Problem } from './language.js';

function byText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** Sorted and without repeats, so that the same project always gives the same list. */
export function ordered(problems: Problem[]): Problem[] {
  const distinct = new Map(problems.map((each) => [`${each.path}:${each.line}:${each.message}`, each]));
  return [...distinct.values()].sort(
    (a, b) => byText(a.path, b.path) || a.line - b.line || byText(a.message, b.message),
  );
}

export function placeholder(path: string, line: number, message: string): Problem {
  return { path, line, message, errorType: 'placeholder' };
}

/** The project's file that a path in a stack trace names, wherever the box had put the project. */
function projectPath(traced: string, files: Files): string | null {
  if (/\/(?:node_modules|site-packages|lib\/python3[\d.]*)\/|^node:/.test(traced)) return null;
  const parts = traced.split('/').filter((part) => part !== '.');
  return parts.map((_, index) => parts.slice(index).join('/')).find((path) => files.has(path)) ?? null;
}

export function ownFrames(frames: { path: string; line: number }[], files: Files): { path: string; line: number }[] {
  const own = new Map<string, { path: string; line: number }>();
  for (const frame of frames) {
    const path = projectPath(frame.path, files);
    if (path !== null) own.set(`${path}:${frame.line}`, { path, line: frame.line });
  }
  return [...own.values()];
}
