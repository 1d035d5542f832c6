import type { Files } from '../../core/snapshot.js';
import { isFileName } from './names.js';

export interface Deletions {
  /** The existing files that go whole: `DELETE path`. */
  deletions: string[];
  /** What a file is meant to lose, as the model wrote it: `DELETE path: foo, bar`. Nothing is listed for a deletion. */
  removals: Map<string, string[]>;
  problems: string[];
}

/** What follows the word on a line that orders a deletion. */
export function deletionIn(line: string): string | undefined {
  return /^(?:[-*+•>] |\d+[.)] |#+ )?`?(?:DELETE|REMOVE)(?: FILE| file)?:? +(\S.*)$/.exec(
    line.replaceAll('**', '').trim(),
  )?.[1];
}

/** Each order as `path` or `path: names`, however it was put. */
function ordersIn(lines: string[], existing: Files): string[] {
  return lines.flatMap((line, at) => {
    const order = deletionIn(line.slice(0, 4000))?.replace(/[`"]/g, '');
    if (!order || existing.has(order)) return order ?? [];
    const paths = order.split(/,? and |, /);
    if (paths.every((path) => existing.has(path))) return paths;
    const [, names, path = ''] = /^(.*) from (.+?)\.?$/.exec(order) ?? [];
    if (existing.has(path)) return `${path}: ${names}`;
    const below = order.endsWith(':') ? lines.slice(at + 1, at + 200).join('\n') : '';
    return order + (/^(?:\s*[-*•] .*)+/.exec(below)?.[0].replace(/^\s*[-*•] /gm, ', ') ?? '').replace(/[\n`]/g, '');
  });
}

export function readDeletions(lines: string[], existing: Files): Deletions {
  const read: Deletions = { deletions: [], removals: new Map(), problems: [] };
  for (const order of ordersIn(lines, existing)) {
    const text = order.replace(/^\.\//, '');
    // A path may hold a colon or a dash itself, so the longest that exists is meant.
    const ends = [...text.matchAll(/:| [-–—] | \([^(]*\)\.?$| +#|\.?$/g)].map(({ index }) => index);
    const path = ends.map((end) => text.slice(0, end)).findLast((each) => existing.has(each));
    const listed = /^(?::| [-–—] )(.*)/.exec(text.slice(path?.length))?.[1];
    const names = (listed ?? '')
      .replace(/\([^()]*\)| [-–—] .*/g, '')
      .split(/[,;]| and /)
      .map((name) => name.trim().replace(/\.$/, ''))
      .filter(Boolean);
    if (path) {
      read.removals.set(path, [...(read.removals.get(path) ?? []), ...names]);
      if (listed === undefined) read.deletions.push(path);
    } else if (!text.startsWith('/') && text.split(/[\s,:]+/).some((word) => isFileName(word) || existing.has(word))) {
      read.problems.push(`"DELETE ${order}" was not followed: it does not give the exact path of one existing file.`);
    }
  }
  return read;
}
