import type { Block } from './blocks.js';
import { isBlank, type Line } from './lines.js';
import { isPlainTag, labelName } from './names.js';

const heading = /^#{1,6} /;
const preamble = /^(?:sure|certainly|of course|okay|here(?:'s| is)|below is)\b/i;

/** A reply that is simply the document `path`, as a block; undefined if it has an outer fence or is no document. */
export function bareDocument(lines: Line[], blocks: Block[], path: string): Block | undefined {
  if (blocks.some((block, index) => wraps(block, index, path))) return undefined;
  let from = lines.findIndex(
    (line) => !isBlank(line) && !preamble.test(line.text) && labelName(line.text) !== path && line.text !== '---',
  );
  if (from < 0) return undefined;
  if (lines[from - 1]?.text === '---' && from === 1) from = 0;
  const last = lines.findLastIndex((line) => !isBlank(line));
  const body = lines.slice(from, /^\W*<INFO>/.test(lines[last]?.text ?? '') ? last : last + 1);
  const structured = body.some((line) => heading.test(line.text)) || body.filter((line) => !isBlank(line)).length >= 3;
  const otherFile = blocks[0]?.name !== undefined && blocks[0].lead.length <= 1;
  if (!structured || otherFile || body[0]?.text.startsWith('```')) return undefined;
  return { tag: 'markdown', name: path, lead: [], body, ending: 'open', isEdit: false };
}

function wraps(block: Block, index: number, path: string): boolean {
  if (block.isEdit) return true;
  const markdown = ['markdown', 'md'].includes(block.tag);
  if (block.name === path || block.name === 'FILENAME') return markdown || isPlainTag(block.tag);
  const titled = block.lead.some((line) => heading.test(line));
  return index === 0 && !titled && (markdown || (isPlainTag(block.tag) && heading.test(block.body[0]?.text ?? '')));
}
