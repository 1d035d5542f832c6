import { checkPath } from '../../project/paths.js';
import { readBlocks } from './blocks.js';
import { indentOf, type Line, visibleLines } from './lines.js';
import { isFileName, isSourceTag } from './names.js';

interface PlannedFile {
  path: string;
  purpose: string;
}

const filesHeading =
  /^(?:\d+[.)] )?(?:(?:the|project|source|planned|list of) )*(?:files?(?: (?:list|structure|layout|tree|to \w+|and \w+))?|(?:project|directory|folder) (?:structure|layout)):?$/i;
const itemStart = /^[\s│├└─┬]*(?:(?:[|`+\\]-{2,} ?|\|\s{2,})[\s]*)*(?:(?:[-*+•]|#{1,6}|\d{1,3}[.)]) +){0,2}/;

/** The files that a design lists, in order. A section headed Files is preferred to the rest. */
export function readPlannedFiles(plan: string): PlannedFile[] {
  const all = visibleLines(plan);
  const { blocks } = readBlocks(all);
  const code = new Set(blocks.flatMap((block) => (isSourceTag(block.tag) ? block.body.map((line) => line.start) : [])));
  const lines = all.filter((line) => !code.has(line.start)).map(shorten);
  const inSection = listedFiles(filesSection(lines));
  return inSection.length > 0 ? inSection : listedFiles(lines);
}

function shorten(line: Line): string {
  return line.text
    .slice(0, 500)
    .replace(/<\/?INFO> ?/g, '')
    .trimEnd();
}

/** The rank of a heading (1 is the highest), or 0 for any other line. */
function rankOf(line: string): number {
  return /^(#{1,6}) /.exec(line)?.[1]?.length ?? (/^\*\*[^*]+\*\*:?$|^[A-Z][\w ]{0,40}:$/.test(line) ? 7 : 0);
}

function filesSection(lines: string[]): string[] {
  const start = lines.findIndex((line) => filesHeading.test(line.replace(/[#*]/g, '').trim()));
  if (start < 0) return [];
  const rank = rankOf(lines[start] ?? '') || 7;
  const rest = lines.slice(start + 1);
  const end = rest.findIndex((line) => rankOf(line) > 0 && rankOf(line) <= rank && !readItem(line));
  return end < 0 ? rest : rest.slice(0, end);
}

interface Item {
  name: string;
  purpose: string;
  /** How far the item is indented. */
  depth: number;
  drawn: boolean;
}

/** A line that starts with the name of a file or a folder. */
function readItem(line: string): Item | undefined {
  if (/^\s*\|.*\|$/.test(line) && !/\|--/.test(line)) {
    const cells = line
      .split('|')
      .map((cell) => cell.replace(/\*\*|`/g, '').trim())
      .filter((cell) => !/^\d*$/.test(cell));
    const [name = '', ...rest] = cells;
    return isFileName(name) ? { name, purpose: rest.join('; '), depth: 0, drawn: false } : undefined;
  }
  const prefix = itemStart.exec(line)?.[0] ?? '';
  const content = line
    .slice(prefix.length)
    .replace(/\*\*/g, '')
    .replace(/^file: /i, '');
  const [, name = '', rest = ''] = /^[`"[]?([^\s`":,\]]+)[`"\]]?(.*)$/.exec(content) ?? [];
  const drawn = /[├└]|--/.test(prefix);
  const folder = /^[\w./-]+\/$/.test(name) || (drawn && /^[\w-]+$/.test(name));
  if (!isFileName(name) && !folder) return undefined;
  const separated = /^(?:$|\s*[:#(–—←→]|\s+(?:-|<-|\/\/)|\s{2})/.test(rest);
  if (!separated && prefix.trim() === '') return undefined;
  const purpose = rest.replace(/^[\s:#,–—←→<>/-]+/, '').replace(/^\((.*)\)$/, '$1');
  return {
    name: isFileName(name) || name.endsWith('/') ? name : `${name}/`,
    purpose,
    depth: drawn ? prefix.length : indentOf(line).length,
    drawn,
  };
}

function listedFiles(lines: string[]): PlannedFile[] {
  const items = lines.flatMap((line) => readItem(line) ?? []);
  const files = new Map<string, string>();
  const root = projectFolder(items);
  let parents: Item[] = [];
  for (const item of items) {
    if (item === root) continue;
    parents = parents.filter((parent) => parent.depth < item.depth);
    // What stands under a file describes it.
    if (parents.some((parent) => !parent.name.endsWith('/') && parent.drawn === item.drawn)) continue;
    const folder = parents.map((parent) => (parent.name.endsWith('/') ? parent.name : '')).join('');
    parents.push(item);
    if (item.name.endsWith('/') || item.name === 'FILENAME') continue;
    const checked = checkPath(item.name.startsWith(folder) ? item.name : folder + item.name);
    if ('path' in checked && !files.get(checked.path)) files.set(checked.path, item.purpose);
  }
  return Array.from(files, ([path, purpose]) => ({ path, purpose }));
}

/** The top of a tree is the project's own folder, unless files stand beside it or it has a usual folder's name. */
function projectFolder([first, ...rest]: Item[]): Item | undefined {
  if (!first?.name.endsWith('/') || first.depth > 0 || /^(?:src|lib|tests?|docs)\/$/.test(first.name)) return undefined;
  return rest.every((item) => item.depth > 0) ? first : undefined;
}
