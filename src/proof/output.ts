import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';

interface Leniency {
  /** Equal JSON values are equal, however they are laid out. */
  json: boolean;
  /** Prompts and menus may stand around the expected lines. */
  prompts: boolean;
}

export function linesOf(text: string): string[] {
  const lines = text.split('\n').map((line) => line.trimEnd());
  return lines.slice(0, lines.findLastIndex(Boolean) + 1);
}

export function outputMatches(shown: string, printed: string, stdin: string, { json, prompts }: Leniency): boolean {
  // An example is copied from a terminal, where colour codes cannot be seen.
  const [expected, got] = [stripVTControlCharacters(shown), stripVTControlCharacters(printed)];
  return (
    isDeepStrictEqual(linesOf(expected), linesOf(got)) ||
    (json && sameJson(expected, got)) ||
    (prompts && showsAmongPrompts(linesOf(expected), got, linesOf(stdin)))
  );
}

function sameJson(expected: string, got: string): boolean {
  // Past 15 digits, different numbers parse to the same double.
  const longNumbers = (text: string): string[] => (text.match(/\d{16,}/g) ?? []).sort();
  try {
    return isDeepStrictEqual([JSON.parse(expected), longNumbers(expected)], [JSON.parse(got), longNumbers(got)]);
  } catch {
    return false;
  }
}

/**
 * Piped input is not echoed, so an answer follows its prompt on the same line. Each expected line must
 * appear in order and whole: at the start of a line or after a prompt, and up to the line's end.
 */
function showsAmongPrompts(expected: string[], got: string, typed: string[]): boolean {
  const text = `${linesOf(got).join('\n')}\n`;
  let from = 0;
  const lines = expected.filter(Boolean);
  for (const [index, line] of lines.entries()) {
    const echo = typed.find((input) => line.endsWith(` ${input}`) && /[:?>]$/.test(line.slice(0, -input.length - 1)));
    const prompt = echo ? line.slice(0, -echo.length - 1) : /[:?>]$/.test(line) ? line : undefined;
    let end = endOf(`${line}\n`, text, from);
    // A last line is a result: `Total: 3` is not met by `Total: 5` just because 3 was typed.
    if (end < 0 && prompt && (!echo || index + 1 < lines.length)) end = endOf(prompt, text, from);
    else if (end < 0 && prompt) end = endOf(`${prompt}\n`, text, from);
    if (end < 0) return false;
    from = end;
  }
  return from > 0;
}

function endOf(wanted: string, text: string, from: number): number {
  for (let at = text.indexOf(wanted, from); at >= 0; at = text.indexOf(wanted, at + 1)) {
    const starts = at === 0 || /(?:\n|[:?>)\]] ?)$/.test(text.slice(Math.max(0, at - 2), at));
    if (starts) return at + wanted.length;
  }
  return -1;
}
