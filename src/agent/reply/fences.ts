import { editMarker } from './edits.js';
import { indentOf, isBlank, type Line } from './lines.js';
import { labelName } from './names.js';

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
   * a string that never ends. `interrupted`: the next block began. `open`: the reply ended.
   */
  how: 'closed' | 'likely' | 'in-string' | 'interrupted' | 'open';
}

export type Syntax = 'document' | 'python' | 'other';

export function fenceOf(text: string): Fence | undefined {
  const marks = /^(?:`{3,}|~{3,})/.exec(text.trimStart())?.[0];
  if (!marks) return undefined;
  const info = text.trim().slice(marks.length).trim();
  return info.includes('`') ? undefined : { indent: indentOf(text).length, marks, info };
}

/** Finds where the block whose body starts at `from` ends. Models nest fences of one length, which Markdown cannot. */
export function findEnding(lines: Line[], from: number, opening: Fence, syntax: Syntax): Ending {
  let depth = 0;
  let quote = '';
  let quoteEnds: boolean | undefined;
  let inEdit = false;
  for (let at = from; at < lines.length; at++) {
    const text = lines[at]?.text ?? '';
    const marker = editMarker(text);
    if (marker === 'search' && at - from <= 2) syntax = 'other';
    if (marker === 'search' || marker === 'replace') inEdit = marker === 'search' && syntax === 'other';
    const fence = rivalOf(text, opening);
    if (!fence || inEdit) {
      const before = quote;
      if (syntax === 'python') quote = openQuoteAfter(text, quote);
      if (quote !== before) quoteEnds = undefined;
    } else if (quote) {
      quoteEnds ??= someFrom(lines, at, quote);
      if (!quoteEnds && !fence.info) return { at, how: 'in-string' };
    } else if (fence.info && !fence.info.startsWith('<')) {
      const label = lines[isBlank(lines[at - 1]) ? at - 2 : at - 1]?.text ?? '';
      if (syntax === 'python' || (syntax === 'other' && labelName(label))) return { at, how: 'interrupted' };
      depth++;
    } else if (depth > 0) depth--;
    else if (syntax !== 'document' || opening.marks !== '```') return { at, how: 'closed' };
    else if (opensInnerBlock(lines, at, opening)) depth++;
    else return { at, how: lines[at + 2] && isBlank(lines[at + 1]) ? 'closed' : 'likely' };
  }
  return { at: lines.length, how: 'open' };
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
function opensInnerBlock(lines: Line[], at: number, opening: Fence): boolean {
  if (isBlank(lines[at + 1]) || lines[at + 1]?.text.startsWith('<INFO>')) return false;
  const introduced = isBlank(lines[at - 1]) || /^#|:$/.test(lines[at - 1]?.text.trim() ?? '');
  for (let next = at + 1; next < lines.length; next++) {
    const fence = rivalOf(lines[next]?.text ?? '', opening);
    if (!fence) continue;
    const startsFile = next === at + 2 && labelName(lines[at + 1]?.text ?? '') && !isBlank(lines[next + 1]);
    return !fence.info && (introduced || !startsFile);
  }
  return introduced;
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
