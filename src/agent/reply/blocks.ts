import { editMarker } from './edits.js';
import { type Ending, type Fence, fenceOf, findEnding, type Syntax } from './fences.js';
import { indentOf, isBlank, type Line, textOf } from './lines.js';
import {
  commentName,
  extensionOf,
  isMarkdown,
  isPlainTag,
  isShellTag,
  isSource,
  labelName,
  mentionedNames,
  tagFits,
  tagName,
} from './names.js';

/** A fenced block, or a search-and-replace block without a fence. */
export interface Block {
  /** The fence's language, in lower case. */
  tag: string;
  /** From a label, the fence's tag or its first line; never from a sentence. */
  name: string | undefined;
  /** The non-blank lines of prose since the block before. */
  lead: string[];
  body: Line[];
  ending: Ending['how'];
  isEdit: boolean;
}

interface Paths {
  /** These are recognised in a label whatever they look like. */
  known?: ReadonlySet<string>;
  /** The one file that was asked for, which tells where an unnamed block ends. */
  asked?: string;
}

/** How many lines of prose may stand between a name and its fence. */
const labelReach = 4;

export function looksLikeCode(lines: Line[]): boolean {
  return /^[ \t]*(?:import |from \S+ import |def |class |func(?:tion)? |fn |const |let |<!doctype|<html|print\(|console\.|\w+ = )/im.test(
    textOf(lines),
  );
}

/** Splits a reply into blocks and prose. */
export function readBlocks(lines: Line[], paths: Paths = {}): { blocks: Block[]; prose: Line[] } {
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
    const { block, next } = fence ? fencedBlock(lines, at, fence, lead, paths) : bareEdit(lines, at, lead, paths);
    const before = blocks.at(-1);
    // A model that ignores its prefill opens the fence again, and one name can head several edits.
    const reopens = before?.ending === 'interrupted' && tagFits(block.tag, before.name ?? '');
    if (lead.length === 0 && (reopens || (before?.isEdit && block.isEdit))) block.name ??= before?.name;
    const [only, second] = block.body;
    const isLabel = !block.name && only && !second && !/^\.\/| /.test(only.text) && isSource(only.text);
    if (!isLabel) blocks.push(block);
    const trailing = fence && block.ending !== 'interrupted' ? lines[next - 1] : undefined;
    if (trailing && /^`+ ?</.test(trailing.text)) prose.push({ ...trailing, text: trailing.text.replace(/^`+/, '') });
    lead = isLabel && fenceOf(lines[next + (isBlank(lines[next]) ? 1 : 0)]?.text ?? '') ? [only.text] : [];
    at = next;
  }
  return { blocks, prose };
}

interface Read {
  block: Block;
  next: number;
}

function fencedBlock(lines: Line[], at: number, fence: Fence, lead: string[], { known, asked }: Paths): Read {
  const inTag = tagName(fence.info, known);
  const word = /^[\w+#.-]*/.exec(fence.info)?.[0] ?? '';
  const tag = inTag && fence.info.startsWith(inTag) ? '' : word.toLowerCase();
  const first = lines[at + 1]?.text ?? '';
  const comment = commentName(first, known);
  const onFirstLine = comment || /^(?:#|\.\/)/.test(first) ? undefined : labelName(first, known);
  const search = lines.slice(at + 1, at + 4).findIndex((line) => editMarker(line.text) === 'search');
  const isEdit = search === 0 || (search > 0 && (first.trim() === '' || (onFirstLine ?? comment) !== undefined));
  const adjacent = inTag ?? labelName(lead.at(-1) ?? '', known);
  const label = inTag ?? labelIn(lead, known) ?? scriptName(lead, first);
  const rest = lines.slice(at + 2, at + 32);
  const fenced = rest.findIndex(({ text }) => fenceOf(text));
  // A first line such as `main.py` could also be a command, or a line of .gitignore.
  const heads = (path: string): boolean =>
    isPlainTag(tag) || isShellTag(tag)
      ? isSource(path) && looksLikeCode(rest.slice(0, fenced < 0 ? undefined : fenced))
      : tagFits(tag, path);
  const inBody = onFirstLine && (isEdit || ((adjacent ?? onFirstLine) === onFirstLine && heads(onFirstLine)));
  // The nearest statement of the name wins.
  const name = [inBody ? onFirstLine : undefined, adjacent, comment, label].find((each) => each && each !== 'FILENAME');
  const isLabel = (line: Line | undefined): boolean => labelName(line?.text ?? '', known) !== undefined;
  const ending = findEnding(lines, at + 1, fence, isEdit ? 'other' : syntaxOf(tag, name, first, asked), isLabel);
  let end = ending.at;
  if (ending.how === 'interrupted') {
    const above = isBlank(lines[end - 1]) ? end - 2 : end - 1;
    if (above > at && isLabel(lines[above])) end = above;
  }
  const body = dedent(lines.slice(at + (inBody ? 2 : 1), end), fence.indent);
  const block = { tag, name, lead, body, ending: ending.how, isEdit };
  if (ending.how === 'open') closeOnLastLine(block);
  return { block, next: ending.how === 'interrupted' ? end : end + 1 };
}

function labelIn(lead: string[], known: Paths['known']): string | undefined {
  const near = lead.slice(-labelReach).reverse();
  for (const [distance, line] of near.entries()) {
    const name = labelName(line, known);
    // The last item of a list of files is no label for what follows the list.
    const listed = distance > 0 && /^\s*(?:[-*]|\d+\.) /.test(line) && labelName(near[distance + 1] ?? '', known);
    // Nor may a label reach past a sentence that presents another file, and so overwrite its own.
    const presented = distance > 0 && near[0]?.endsWith(':') ? mentionedNames(near[0]) : [];
    const overtaken = name && known?.has(name) && presented.length > 0 && !presented.includes(name);
    if (name) return listed || overtaken ? undefined : name;
    if (
      /^#|^[`*]*[a-z][\w-]*[`*]*$|^\W*(?:(?:[Ee]xample|[Ss]ample|[Ee]xpected) )?(?:[Oo]utput|[Uu]sage|[Rr]un)\b/.test(
        line,
      )
    )
      return undefined;
  }
  return undefined;
}

/** A word with no extension names a new file if a script follows. */
function scriptName(lead: string[], first: string): string | undefined {
  return first.startsWith('#!')
    ? /^[#*`\s]*(?:File: )?[*`]*([a-z][\w-]*)[*`:]*$/.exec(lead.at(-1) ?? '')?.[1]
    : undefined;
}

function syntaxOf(tag: string, name: string | undefined, first: string, asked = ''): Syntax {
  const path = name ?? asked;
  if (tag === 'markdown' || tag === 'md') return 'document';
  if (isMarkdown(path) && (name || (isPlainTag(tag) && first.startsWith('# ')))) return 'document';
  if (isPlainTag(tag) ? extensionOf(path) === 'py' : tagFits(tag, '.py')) return 'python';
  return name && !isSource(name) && !/\.(?:ya?ml|json)$|(?:^|\/)requirements/.test(name) ? 'text' : 'other';
}

function bareEdit(lines: Line[], at: number, lead: string[], { known }: Paths): Read {
  let end = at + 1;
  while (end < lines.length && editMarker(lines[end]?.text ?? '') !== 'replace') end++;
  const ending = end < lines.length ? 'closed' : 'open';
  const body = lines.slice(at, end + 1);
  return { block: { tag: '', name: labelIn(lead, known), lead, body, ending, isEdit: true }, next: end + 1 };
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
