import { visibleRanges } from '../core/thinking.js';
import { type Lexeme, lex, type Range } from './lexemes.js';

/** The stretches of a reply outside its reasoning. */
export function answerRanges(text: string): Range[] {
  return visibleRanges(text).map(([start, end]) => ({ start, end }));
}

/** The code in a reply's fences, the last of which may be open. An answer without any fence counts as code. */
export function codeLexemes(text: string): Lexeme[] {
  const answer = answerRanges(text);
  const fenced = answer.flatMap((range) => fencedBlocks(text, range));
  const blocks = fenced.length > 0 ? fenced : answer.map((range) => ({ ...range, tag: '' }));
  return blocks.flatMap(({ start, end, tag }) =>
    lex(text.slice(start, end), tag).map((lexeme) => ({
      ...lexeme,
      start: start + lexeme.start,
      end: start + lexeme.end,
    })),
  );
}

function fencedBlocks(text: string, { start, end }: Range): (Range & { tag: string })[] {
  const blocks: (Range & { tag: string })[] = [];
  let open = '';
  for (const match of text.slice(start, end).matchAll(/^[ \t]*(`{3,}|~{3,})(.*)/gm)) {
    const [line, marks = '', tag = ''] = match;
    const last = blocks.at(-1);
    if (!open) {
      blocks.push({ start: start + match.index + line.length, end, tag: tag.trim() });
      open = marks;
    } else if (last && marks.startsWith(open)) {
      last.end = start + match.index;
      open = '';
    }
  }
  return blocks;
}
