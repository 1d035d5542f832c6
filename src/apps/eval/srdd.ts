import { parse } from 'csv-parse/sync';

/** A task as its file gives it. */
export interface Row {
  line: number;
  value: unknown;
}

const separator = /[,;\t]/;

interface Parsed {
  record: Record<string, string | undefined>;
  info: { lines: number };
}

/** SRDD's table as tasks with no checks. A name that repeats, as some in SRDD do, gets `#2`, `#3` and so on. */
export function csvRows(text: string): Row[] {
  // A title may stand above the header, and the header shows which separator the spreadsheet's locale uses.
  const lines = text.split('\n', 20);
  const at = lines.findIndex((line) => ['name', 'description'].every((name) => headingsOf(line).includes(name)));
  if (at < 0) throw new Error('It needs a header line with the columns Name and Description; Category is optional.');
  const rows = parse<Parsed>(`${'\n'.repeat(at)}${text.split('\n').slice(at).join('\n')}`, {
    delimiter: separator.exec(lines[at] ?? '')?.[0],
    columns: (header: string[]) => header.map((name) => name.trim().toLowerCase()),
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
    const value = { id, tier: record.category?.trim() || undefined, requirement: record.description?.trim() ?? '' };
    return { line: info.lines, value: { ...value, language: 'python' } };
  });
}

function headingsOf(line: string): string[] {
  return line.split(separator).map((name) => name.replaceAll('"', '').trim().toLowerCase());
}
