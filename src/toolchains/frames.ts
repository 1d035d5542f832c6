import type { Files } from '../core/snapshot.js';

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
