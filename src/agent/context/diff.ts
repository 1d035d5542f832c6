import { type StructuredPatchHunk, structuredPatch } from 'diff';
import type { Files } from '../../core/snapshot.js';

/** Beyond this many differing lines a file counts as rewritten. */
const mostEdits = 2000;

export function hunksOf(before: string, after: string, context: number): StructuredPatchHunk[] {
  const patch = structuredPatch('', '', before, after, '', '', { context, maxEditLength: mostEdits });
  if (patch) return patch.hunks;
  const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);
  const [old, next] = [linesOf(before), linesOf(after)];
  const lines = [...old.map((line) => `-${line}`), ...next.map((line) => `+${line}`)];
  return [{ oldStart: 1, oldLines: old.length, newStart: 1, newLines: next.length, lines }];
}

/** A file's hunks with the new version's line numbers in the margin, so that a reviewer need not count. */
export function numberedLines(before: string, after: string, context: number): string[] {
  return hunksOf(before, after, context).flatMap(({ newStart, lines }, index) => {
    let number = newStart;
    const rows = lines
      .filter((line) => !line.startsWith('\\'))
      .map((line) => `${String(line.startsWith('-') ? '' : number++).padStart(4)} ${line.slice(0, 400)}`);
    return index === 0 ? rows : ['   …', ...rows];
  });
}

export function diffOf(before: Files, after: Files, paths: string[]): string {
  return paths
    .filter((path) => before.get(path) !== after.get(path))
    .map((path) => {
      if (!after.has(path)) return `${path} (deleted)`;
      return [path, ...numberedLines(before.get(path) ?? '', after.get(path) ?? '', 3)].join('\n');
    })
    .join('\n\n');
}
