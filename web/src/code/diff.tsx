import { structuredPatch } from 'diff';
import { type ReactNode, useMemo } from 'react';
import { Some } from '../ui/more.js';
import { Listing, Pieces, useLines } from './code.js';

interface Row {
  sign: string;
  old?: number;
  now?: number;
}

/** Past this many changed lines a diff is slow to find and no help to read. */
const maxEditLength = 3000;
const looks: Record<string, string> = { '+': 'row added', '-': 'row removed', ' ': 'row', '…': 'row gap' };

export function Diff({ before, after, path }: { before: string; after: string; path: string }): ReactNode {
  const [oldLines, newLines] = [useLines(before, path), useLines(after, path)];
  const rows = useMemo(() => rowsOf(before, after), [before, after]);
  if (!rows) return <Listing text={after} path={path} />;
  if (rows.length === 0) return <p className="aside">No line differs.</p>;
  return (
    <div className="code">
      <Some of={rows} step={1000}>
        {({ sign, old, now }) => (
          <div key={`${sign}${old}:${now}`} className={looks[sign]}>
            <span className="number">{sign !== '…' && (now ?? old)}</span>
            <span className="sign">{sign}</span>
            <code>
              {sign !== '…' && <Pieces of={(now ? newLines[now - 1] : oldLines[(old ?? 0) - 1])?.pieces ?? []} />}
            </code>
          </div>
        )}
      </Some>
    </div>
  );
}

function rowsOf(before: string, after: string): Row[] | undefined {
  return structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength })?.hunks.flatMap((hunk, index) => {
    let [old, now] = [hunk.oldStart, hunk.newStart];
    const gap: Row[] = index > 0 ? [{ sign: '…', old, now }] : [];
    const signs = hunk.lines.map((line) => line.charAt(0)).filter((sign) => sign !== '\\');
    return [
      ...gap,
      ...signs.map((sign) => ({ sign, old: sign === '+' ? undefined : old++, now: sign === '-' ? undefined : now++ })),
    ];
  });
}
