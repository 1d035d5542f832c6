import { parse } from 'csv-parse/sync';
import type { Row } from './tasks.js';

interface Parsed {
  record: Record<string, string | undefined>;
  info: { lines: number };
}

/** SRDD's table as tasks with no checks. A name that repeats, as some in SRDD do, gets `#2`, `#3` and so on. */
export function csvRows(text: string): Row[] {
  const table = text.replace(/^sep=.\n/, '');
  const rows = parse<Parsed>(table, {
    // Spreadsheets separate by the locale's sign, and the header shows which.
    delimiter: /^.*?([,;\t])/.exec(table)?.[1] ?? ',',
    columns: columnsOf,
    info: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    relax_column_count_less: true,
  });
  const seen = new Map<string, number>();
  return rows.map(({ record, info }) => {
    const name = record.name?.trim() ?? '';
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    const id = count === 1 ? name : `${name}#${count}`;
    // The published runs wrote Python, and the published metrics are rules about Python.
    const value = { id, tier: record.category?.trim() || undefined, requirement: record.description?.trim() };
    return { line: info.lines, value: { ...value, language: 'python' } };
  });
}

function columnsOf(header: string[]): string[] {
  const names = header.map((name) => name.trim().toLowerCase());
  if (names.includes('name') && names.includes('description')) return names;
  throw new Error('Its first line must name the columns Name and Description, and may name Category.');
}
