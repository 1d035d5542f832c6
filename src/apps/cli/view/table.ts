import { oneLine, type Style } from './style.js';

/** The first row is the heading. */
export function table(rows: string[][], style: Style): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const lines = cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return [style.dim(lines[0] ?? ''), ...lines.slice(1)].join('\n');
}
