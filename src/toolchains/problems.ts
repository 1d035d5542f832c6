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

/** Keeps a detail short enough for a prompt. */
export function brief(text: string, limit = 600): string {
  const trimmed = text.trim();
  return trimmed.length <= limit ? trimmed : `${trimmed.slice(0, limit)}…`;
}
