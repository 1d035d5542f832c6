import { assemble, indentOf, isBlank, type Line, type Row, type Span, textOf, withoutMargins } from './lines.js';

/** The lines between an edit's first and last marker. Only the file can tell its divider from a heading's underline. */
type Edit = Line[];

/** Each edit reads the whole file once for each divider, so their numbers are bounded. */
const maxEdits = 100;
const maxDividers = 20;
const maxPlaces = 50;

export const editForm = 'the lines <<<<<<< SEARCH, ======= and >>>>>>> REPLACE, in that order';

export function editMarker(line: string): 'search' | 'replace' | undefined {
  const text = line.trim();
  if (/^(?:<{3,9} ?(?:SEARCH|ORIGINAL)>?|-{5,9} ?SEARCH)$/i.test(text)) return 'search';
  return /^(?:>{3,9} ?(?:REPLACE|UPDATED)|\+{5,9} ?REPLACE)$/i.test(text) ? 'replace' : undefined;
}

function dividersOf(edit: Edit): number[] {
  const matching = (form: RegExp): number[] => edit.flatMap(({ text }, at) => (form.test(text.trim()) ? [at] : []));
  const exact = matching(/^={7}$/);
  return exact.length > 0 ? exact : matching(/^={5,9}$/);
}

/** The edits among these lines, or null if one of them lacks a marker. One that is given twice is meant once. */
export function readEdits(lines: Line[]): Edit[] | null {
  const edits = new Map<string, Edit>();
  let open: Edit | undefined;
  for (const line of lines) {
    const marker = editMarker(line.text);
    if (marker === 'search') {
      if (open) return null;
      open = [];
    } else if (marker === 'replace') {
      if (!open || dividersOf(open).length === 0) return null;
      edits.set(textOf(open), open);
      open = undefined;
    } else open?.push(line);
  }
  return open ? null : [...edits.values()];
}

/** Applies all of a file's edits in order, or none. `original` is undefined for a file that does not exist. */
export function applyEdits(
  path: string,
  original: string | undefined,
  edits: Edit[],
  reply: string,
): { text: string; spans: Span[] } | { problem: string } {
  if (edits.length > maxEdits) return { problem: `${path} has more than ${maxEdits} edits. Send the whole file.` };
  const bom = original?.startsWith('\uFEFF') ? '\uFEFF' : '';
  const content = (original ?? '').slice(bom.length);
  const end = /\r?\n/.exec(content)?.[0] ?? '\n';
  let rows: Row[] = (content ? content.split(/(?<=\n)/) : []).map((raw) => {
    const text = raw.replace(/\r?\n$/, '');
    return { text, end: raw.slice(text.length) || end };
  });
  for (const [index, edit] of edits.entries()) {
    const result = applyEdit(rows, edit, end);
    if (typeof result !== 'string') {
      rows = result;
      continue;
    }
    if (original === undefined) return { problem: `${path} does not exist, so it cannot be edited. Send it whole.` };
    const quoted = edit
      .slice(0, dividersOf(edit)[0])
      .find((line) => !isBlank(line))
      ?.text.trim();
    const which = `edit ${index + 1}${quoted ? ` (it begins \`${quoted.slice(0, 80)}\`)` : ''}`;
    return { problem: `No edit to ${path} was applied: the SEARCH text of ${which} ${result}` };
  }
  const { text, spans } = assemble(rows, reply);
  return { text: bom + text, spans: spans.map((span) => ({ ...span, fileStart: span.fileStart + bom.length })) };
}

/** The new rows, or the end of a sentence on why there are none. */
function applyEdit(rows: Row[], edit: Edit, end: string): Row[] | string {
  const dividers = dividersOf(edit);
  const above = (at: number): string => edit[at - 1]?.text.trim() ?? '';
  // A divider is the file's own text if the file goes on with it.
  const isQuoted = (at: number): boolean => placesOf(rows, withoutMargins(edit.slice(0, at + 1)), trim).length > 0;
  const [first = 0] = dividers;
  const at = dividers.length === 1 ? first : dividers.slice(0, maxDividers).find((each) => !isQuoted(each));
  const heads = dividers.filter((each) => at !== undefined && each > at).map(above);
  if (at === undefined || heads.includes('') || (at === first && heads.includes(above(at)))) {
    return 'cannot be told from its replacement, as there is more than one ======= line. Quote lines without one, or send the whole file.';
  }
  return replaced(rows, edit.slice(0, at), edit.slice(at + 1), end);
}

const trim = (text: string): string => text.trim();

function replaced(rows: Row[], quoted: Line[], given: Line[], end: string): Row[] | string {
  if (quoted.every(isBlank)) {
    if (!rows.every(isBlank)) return 'is empty. Quote the lines next to which the new ones go.';
    return given.map((line) => ({ ...line, end }));
  }
  for (const cut of [(lines: Line[]) => lines, withoutMargins]) {
    const [search, replace] = [cut(quoted), cut(given)];
    for (const view of [(text: string) => text, (text: string) => text.trimEnd(), trim]) {
      const places = placesOf(rows, search, view);
      const fits = places.flatMap((at) => {
        const shift = shiftAt(rows, at, search);
        return shift ? [{ at, shift }] : [];
      });
      if (fits.length > 1 || places.length > maxPlaces) {
        return 'matches more than one place. Quote more of the lines around it.';
      }
      const [fit] = fits;
      if (!fit) continue;
      const added = replace.map((line) => shifted(line, fit.shift, end));
      return rows.slice(0, fit.at).concat(added, rows.slice(fit.at + search.length));
    }
  }
  return 'was not found. Copy it exactly from the current file, in whole lines.';
}

/** The rows at which `search` starts, by Knuth-Morris-Pratt, since a file can be one line many times over. */
function placesOf(rows: Row[], search: Line[], view: (text: string) => string): number[] {
  const items = [...search.map((line) => view(line.text)), null, ...rows.map((row) => view(row.text))];
  const borders = [0];
  const places: number[] = [];
  for (let at = 1, length = 0; at < items.length && places.length <= maxPlaces; at++) {
    while (length > 0 && items[at] !== items[length]) length = borders[length - 1] ?? 0;
    if (items[at] === items[length]) length++;
    borders.push(length);
    if (length === search.length) places.push(at - 2 * length);
  }
  return places;
}

interface Shift {
  add: string;
  drop: string;
}

/** The one change of indentation that turns every searched line into the file's, if there is one. */
function shiftAt(rows: Row[], at: number, search: Line[]): Shift | undefined {
  const pairs = search.flatMap((line, index) =>
    isBlank(line) ? [] : [{ given: indentOf(line.text), real: indentOf(rows[at + index]?.text ?? '') }],
  );
  const { given = '', real = '' } = pairs[0] ?? {};
  const extra = real.length - given.length;
  const shift = extra >= 0 ? { add: real.slice(0, extra), drop: '' } : { add: '', drop: given.slice(0, -extra) };
  return pairs.every((pair) => shift.add + pair.given === shift.drop + pair.real) ? shift : undefined;
}

function shifted(line: Line, { add, drop }: Shift, end: string): Row {
  if (isBlank(line)) return { ...line, end };
  const cut = Math.min(drop.length, indentOf(line.text).length);
  return { text: add + line.text.slice(cut), start: line.start + cut, end, padding: add.length };
}
