import { editMarker } from './edits.js';
import { type Ending, type Fence, fenceOf, findEnding, type Syntax } from './fences.js';
import { indentOf, isBlank, type Line } from './lines.js';
import { commentName, extensionOf, isMarkdown, isPlainTag, labelName, tagFits, tagName } from './names.js';

/** A fenced block, or a search-and-replace block without a fence. */
export interface Block {
  /** The fence's language, in lower case. */
  tag: string;
  /** From a label, the fence's tag or a first-line comment; never from a sentence. */
  name: string | undefined;
  /** The non-blank lines of prose since the block before. */
  lead: string[];
  body: Line[];
  ending: Ending['how'];
  isEdit: boolean;
}

/** How many lines of prose may stand between a name and its fence. */
const labelReach = 4;

/** Splits a reply into blocks and prose. `expected` tells what an unnamed block may be. */
export function readBlocks(lines: Line[], expected: string[] = []): { blocks: Block[]; prose: Line[] } {
  const blocks: Block[] = [];
  const prose: Line[] = [];
  let lead: string[] = [];
  let at = 0;
  for (let line = lines[0]; line; line = lines[at]) {
    const glued = /^([^`]*(?:`[^`]+`[^`]*)?[^`\s]) ?(```\w+)$/.exec(line.text.slice(0, 300));
    const fence = fenceOf(glued?.[2] ?? line.text);
    if (!fence && editMarker(line.text) !== 'search') {
      prose.push(line);
      if (!isBlank(line)) lead.push(line.text);
      at++;
      continue;
    }
    if (glued?.[1]) lead.push(glued[1]);
    const { block, next } = fence ? fencedBlock(lines, at, fence, lead, expected) : bareEdit(lines, at, lead);
    const before = blocks.at(-1);
    // A model that ignores its prefill opens the fence again.
    if (before?.ending === 'interrupted' && lead.length === 0 && tagFits(block.tag, before.name ?? '')) {
      block.name ??= before.name;
    }
    blocks.push(block);
    const trailing = fence && block.ending !== 'interrupted' ? lines[next - 1] : undefined;
    if (trailing && /^`+ ?</.test(trailing.text)) prose.push({ ...trailing, text: trailing.text.replace(/^`+/, '') });
    lead = [];
    at = next;
  }
  return { blocks, prose };
}

interface Read {
  block: Block;
  next: number;
}

function fencedBlock(lines: Line[], at: number, fence: Fence, lead: string[], expected: string[]): Read {
  const inTag = tagName(fence.info);
  const word = /^[\w+#.-]*/.exec(fence.info)?.[0] ?? '';
  const tag = inTag?.startsWith(word) ? '' : word.toLowerCase();
  const first = lines[at + 1]?.text ?? '';
  const isEdit = lines.slice(at + 1, at + 4).some((line, index) => opensEdit(line, index, first));
  const inBody = isEdit || /^\S+$/.test(first) ? labelName(first) : undefined;
  const label = inTag ?? labelIn(lead);
  // A first line such as `main.py` names the block only if nothing else does: it could be a line of .gitignore.
  const bodyNames =
    inBody && !first.startsWith('#') && (isEdit || (!label && !isPlainTag(tag) && tagFits(tag, inBody)));
  const name = bodyNames ? inBody : chooseName(inTag, label, commentName(first), lead);
  const ending = findEnding(lines, at + 1, fence, isEdit ? 'other' : syntaxOf(tag, name, first, expected));
  let end = ending.at;
  if (ending.how === 'interrupted') {
    const above = isBlank(lines[end - 1]) ? end - 2 : end - 1;
    if (above > at && labelName(lines[above]?.text ?? '')) end = above;
  }
  const body = dedent(lines.slice(at + (bodyNames ? 2 : 1), end), fence.indent);
  const block = { tag, name, lead, body, ending: ending.how, isEdit };
  if (ending.how === 'open') closeOnLastLine(block);
  return { block, next: ending.how === 'interrupted' ? end : end + 1 };
}

function opensEdit(line: Line, index: number, first: string): boolean {
  if (editMarker(line.text) !== 'search') return false;
  return index === 0 || first.trim() === '' || (labelName(first) ?? commentName(first)) !== undefined;
}

/** The nearest statement of the name wins: the tag, a label right above, a comment, a label further up. */
function chooseName(
  inTag: string | undefined,
  label: string | undefined,
  comment: string | undefined,
  lead: string[],
): string | undefined {
  const adjacent = inTag ?? labelName(lead.at(-1) ?? '');
  return adjacent && adjacent !== 'FILENAME' ? adjacent : (comment ?? label);
}

function labelIn(lead: string[]): string | undefined {
  const near = lead.slice(-labelReach).reverse();
  for (const [distance, line] of near.entries()) {
    const name = labelName(line);
    // The last item of a list of files is no label for what follows the list.
    const listed = distance > 0 && /^\s*(?:[-*]|\d+\.) /.test(line) && labelName(near[distance + 1] ?? '');
    if (name) return listed ? undefined : name;
    if (/^#|^\W*(?:(?:example|sample|expected) )?(?:output|usage|run)\b/i.test(line)) return undefined;
  }
  return undefined;
}

function syntaxOf(tag: string, name: string | undefined, first: string, expected: string[]): Syntax {
  const unnamed = !name || name === 'FILENAME';
  const path = unnamed ? (expected.length === 1 ? (expected[0] ?? '') : '') : name;
  if (tag === 'markdown' || tag === 'md') return 'document';
  if (isMarkdown(path) && (!unnamed || (isPlainTag(tag) && first.startsWith('# ')))) return 'document';
  return (isPlainTag(tag) ? extensionOf(path) === 'py' : tagFits(tag, '.py')) ? 'python' : 'other';
}

function bareEdit(lines: Line[], at: number, lead: string[]): Read {
  let end = at + 1;
  while (end < lines.length && editMarker(lines[end]?.text ?? '') !== 'replace') end++;
  const ending = end < lines.length ? 'closed' : 'open';
  const body = lines.slice(at, end + 1);
  return { block: { tag: '', name: labelIn(lead), lead, body, ending, isEdit: true }, next: end + 1 };
}

/** A fence in a list item is indented, and so is its body. */
function dedent(body: Line[], width: number): Line[] {
  if (width === 0 || body.some((line) => !isBlank(line) && indentOf(line.text).length < width)) return body;
  return body.map(({ text, start }) => ({ text: text.slice(width), start: start + Math.min(width, text.length) }));
}

/** Some models put the closing fence at the end of the last line of code. */
function closeOnLastLine(block: Block): void {
  const at = block.body.findLastIndex((line) => !isBlank(line));
  const last = block.body[at];
  if (!last || !/^[^`]*[^`\s]```$/.test(last.text)) return;
  block.body[at] = { ...last, text: last.text.slice(0, -3) };
}
