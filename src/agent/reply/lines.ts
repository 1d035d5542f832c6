import { visibleRanges } from '../../core/thinking.js';

/** A line without its line end, and its offset in the reply. */
export interface Line {
  text: string;
  start: number;
}

/** A stretch of a file that stands, character for character, in the reply. */
export interface Span {
  replyStart: number;
  fileStart: number;
  length: number;
}

/** A line of a file that is being put together. It has a `start` if it came from the reply. */
export interface Row {
  text: string;
  end: string;
  start?: number;
  /** How many of its first characters are indentation that the reply lacks. */
  padding?: number;
}

export function splitLines(text: string, offset = 0): Line[] {
  let start = offset;
  return text.split('\n').map((raw) => {
    const line = { text: raw.endsWith('\r') ? raw.slice(0, -1) : raw, start };
    start += raw.length + 1;
    return line;
  });
}

/** The lines of a reply outside its reasoning. */
export function visibleLines(text: string): Line[] {
  return visibleRanges(text).flatMap(([start, end]) => splitLines(text.slice(start, end), start));
}

export function withoutMargins(lines: Line[]): Line[] {
  const hasText = (line: Line): boolean => !isBlank(line);
  return lines.slice(Math.max(0, lines.findIndex(hasText)), lines.findLastIndex(hasText) + 1);
}

export function isBlank(line: { text: string } | undefined): boolean {
  return line === undefined || line.text.trim() === '';
}

export function indentOf(text: string): string {
  return text.slice(0, text.length - text.trimStart().length);
}

export function textOf(lines: { text: string }[]): string {
  return lines.map((line) => line.text).join('\n');
}

/** Joins rows into a file that ends in one line end, and maps it back to the reply. */
export function assemble(rows: Row[], reply: string): { text: string; spans: Span[] } {
  const spans: Span[] = [];
  let text = '';
  for (const row of rows.slice(0, rows.findLastIndex((each) => !isBlank(each)) + 1)) {
    const own = row.text.slice(row.padding);
    const whole = own + row.end;
    text += row.text.slice(0, row.padding ?? 0);
    const from = row.start;
    if (from !== undefined) {
      const length = reply.startsWith(whole, from) ? whole.length : own.length;
      const last = spans.at(-1);
      if (last && last.replyStart + last.length === from && last.fileStart + last.length === text.length) {
        last.length += length;
      } else if (length > 0) spans.push({ replyStart: from, fileStart: text.length, length });
    }
    text += whole;
  }
  return { text, spans };
}
