import { editMarker } from './edits.js';
import { indentOf, isBlank, type Line } from './lines.js';

export interface Fence {
  indent: number;
  marks: string;
  info: string;
}

export interface Ending {
  /** The index of the first line after the body. */
  at: number;
  /**
   * `likely`: closed, unless text that is still to come shows the fence to be an inner one. `in-string`: closed inside
   * a string that never ends. `interrupted`: the next block began. `open`: the reply ended. `unclear`: either of two
   * fences may close it.
   */
  how: 'closed' | 'likely' | 'in-string' | 'interrupted' | 'open' | 'unclear';
}

/** `document` is Markdown. `text` is any other file in which a fence can start a line. */
export type Syntax = 'document' | 'text' | 'python' | 'other';

type IsLabel = (line: Line | undefined) => boolean;

export function fenceOf(text: string): Fence | undefined {
  const marks = /^(?:`{3,}|~{3,})/.exec(text.trimStart())?.[0];
  if (!marks) return undefined;
  const info = text.trim().slice(marks.length).trim();
  return info.includes('`') ? undefined : { indent: indentOf(text).length, marks, info };
}

/** Finds where the block whose body starts at `from` ends. Models nest fences of one length, which Markdown cannot. */
export function findEnding(lines: Line[], from: number, opening: Fence, syntax: Syntax, isLabel: IsLabel): Ending {
  let depth = 0;
  let quote = '';
  let quoteEnds: boolean | undefined;
  let inEdit = false;
  for (let at = from; at < lines.length; at++) {
    const text = lines[at]?.text ?? '';
    const marker = editMarker(text);
    if (marker === 'search' && at - from <= 2) syntax = 'other';
    if (marker) inEdit = marker === 'search' && syntax === 'other';
    const fence = rivalOf(text, opening);
    if (!fence || inEdit) {
      const before = quote;
      if (syntax === 'python') quote = openQuoteAfter(text, quote);
      if (quote !== before) quoteEnds = undefined;
    } else if (quote) {
      quoteEnds ??= someFrom(lines, at, quote);
      if (!quoteEnds && !fence.info) return { at, how: 'in-string' };
    } else if (fence.info && !fence.info.startsWith('<')) {
      const labelled = syntax !== 'document' && fence.indent <= opening.indent && isLabel(lineAbove(lines, at));
      if (syntax === 'python' || labelled) return { at, how: 'interrupted' };
      depth++;
    } else if (depth > 0) depth--;
    else if (opening.marks !== '```' || syntax === 'python') return { at, how: 'closed' };
    else if (syntax === 'document') {
      if (!opensExample(lines, at, opening, isLabel)) {
        return { at, how: lines[at + 2] && isBlank(lines[at + 1]) ? 'closed' : 'likely' };
      }
      depth++;
    } else {
      const [next, after] = nextRivals(lines, at, opening);
      // A fence in a YAML string is indented, and the block's own is still to come.
      if (fence.indent > opening.indent && next && !next.info && !isLabel(lineAbove(lines, next.at))) continue;
      const above = next && lineAbove(lines, next.at);
      const startsBlock = !next || next.info || isLabel(above) || /[:*]$/.test(above?.text.trim() ?? '');
      if (syntax === 'other' || isBlank(lines[at + 1]) || startsBlock) return { at, how: 'closed' };
      const introduced = isBlank(lines[at - 1]) || lines[at - 1]?.text.trim().endsWith(':');
      if (!after || !introduced) return { at: (after ?? next).at, how: 'unclear' };
      depth++;
    }
  }
  return { at: lines.length, how: 'open' };
}

function lineAbove(lines: Line[], at: number): Line | undefined {
  return lines[isBlank(lines[at - 1]) ? at - 2 : at - 1];
}

/** The next two fences that could close `opening`. */
function nextRivals(lines: Line[], from: number, opening: Fence): (Fence & { at: number })[] {
  const rivals = [];
  for (let at = from + 1; at < lines.length && rivals.length < 2; at++) {
    const fence = rivalOf(lines[at]?.text ?? '', opening);
    if (fence) rivals.push({ ...fence, at });
  }
  return rivals;
}

/** A fence that could close `opening`. */
function rivalOf(text: string, opening: Fence): Fence | undefined {
  const fence = fenceOf(text);
  return fence?.marks.startsWith(opening.marks) && fence.indent < opening.indent + 4 ? fence : undefined;
}

function someFrom(lines: Line[], from: number, part: string): boolean {
  for (let at = from; at < lines.length; at++) if (lines[at]?.text.includes(part)) return true;
  return false;
}

/** A bare fence in a document opens an example if text follows at once and the next fence can close it. */
function opensExample(lines: Line[], at: number, opening: Fence, isLabel: IsLabel): boolean {
  if (isBlank(lines[at + 1]) || lines[at + 1]?.text.startsWith('<INFO>')) return false;
  const introduced = isBlank(lines[at - 1]) || /^#|:$/.test(lines[at - 1]?.text.trim() ?? '');
  const [next] = nextRivals(lines, at, opening);
  if (!next) return introduced;
  const startsFile = next.at === at + 2 && isLabel(lines[at + 1]) && !isBlank(lines[next.at + 1]);
  return !next.info && (introduced || !startsFile);
}

/** The triple quote that is open after this line of Python, or ''. */
function openQuoteAfter(text: string, open: string): string {
  let quote = open;
  for (const [token] of text.matchAll(/\\.|"""|'''|["'#]/g)) {
    if (quote) quote = token.startsWith(quote) ? '' : quote;
    else if (token === '#') break;
    else if (!token.startsWith('\\')) quote = token;
  }
  return quote.length === 3 ? quote : '';
}
