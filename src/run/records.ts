import { isSpecFile, specPath } from '../spec/file.js';
import { holdsCases } from '../toolchains/cases.js';

type Sides<T> = [now: T, before: T, after: T];

/**
 * Every request adds to the ends of the lists in the spec and the cases, so two turns always touch the same lines.
 * These files are merged item by item instead. Null for any other file.
 */
export function mergeRecords(path: string, ...sides: Sides<string>): string | null {
  const each = <T>(read: (text: string) => T): Sides<T> => [read(sides[0]), read(sides[1]), read(sides[2])];
  if (path === specPath && sides.every(isSpecFile)) {
    const [now, before, after] = each((text) => text.trimEnd().split(/\r?\n(?=#+ |[-*] |\d+\. )/));
    // A later turn may have put items under a heading that this one added.
    const items = mergeLists(
      [now, before.filter((item) => !item.startsWith('#')), after],
      (item) => item.split(/\r?\n/)[0],
    );
    return `${items.join('\n').replace(/\n+(?=#+ )/g, '\n\n')}\n`;
  }
  if (!sides.every((text) => holdsCases(path, text))) return null;
  const cases = mergeLists<object>(
    each((text) => JSON.parse(text).cases),
    JSON.stringify,
  );
  return `${JSON.stringify({ ...JSON.parse(sides[0]), cases }, null, 2)}\n`;
}

function mergeLists<T>([now, before, after]: Sides<T[]>, keyOf: (item: T) => unknown): T[] {
  const placeIn = (list: T[], item: T): number => list.findIndex((other) => keyOf(other) === keyOf(item));
  const merged = now.filter((item) => placeIn(before, item) < 0 || placeIn(after, item) >= 0);
  let at = -1;
  for (const item of after) {
    const found = placeIn(merged, item);
    if (found >= 0) at = found;
    else if (placeIn(before, item) < 0) merged.splice(++at, 0, item);
  }
  return merged;
}
