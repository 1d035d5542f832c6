import { visibleRanges } from '../core/thinking.js';

/** A stretch of text, in UTF-16 offsets. */
export interface Range {
  start: number;
  end: number;
}

export interface Lexeme extends Range {
  kind: 'comment' | 'string' | 'number' | 'keyword' | 'name' | 'operator';
}

/** Those of Python and JavaScript, which most other languages share. */
const keywords = new Set(
  `and as assert async await break case catch class const continue def default del do elif else except export extends
  false False finally for from function global if import in instanceof is lambda let new None nonlocal not null of or pass
  raise return self switch this throw true True try typeof undefined var while with yield`.split(/\s+/),
);

/** Every pattern also ends where the text does, so an unclosed string or comment is read once. */
function lexer(comment: string, longString: string): RegExp {
  const string = String.raw`${longString}|"(?:[^"\\\n]|\\[^])*"?|'(?:[^'\\\n]|\\[^])*'?`;
  const kinds = [comment, string, String.raw`\d[\w.]*`, String.raw`[\p{L}_$][\p{L}\p{N}_$]*`, String.raw`\S`];
  return new RegExp(kinds.map((pattern) => `(${pattern})`).join('|'), 'gu');
}

const hashLexer = lexer('#.*', `"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`);
const slashLexer = lexer(String.raw`//.*|/\*[^]*?(?:\*/|$)|<!--[^]*?(?:-->|$)`, '`(?:[^`\\\\]|\\\\[^])*`?');
const hashLanguages = /(?:^|\.)(?:py\w*|sh|bash|rb|ruby|ya?ml|toml|r|pl|perl)\b/i;
const slashLanguages = /(?:^|\.)(?:[cm]?[jt]sx?|javascript|typescript|html|css|java|c|cpp|go|rs|rust)\b/i;

/**
 * Splits code roughly, whatever its language and whether or not it parses. `hint` is a path or a fence's tag.
 * A docstring counts as a comment.
 */
export function lex(code: string, hint: string): Lexeme[] {
  const slashes = !hashLanguages.test(hint) && (slashLanguages.test(hint) || /;\r?$|\) \{\r?$/m.test(code));
  let before = ':';
  return Array.from(code.matchAll(slashes ? slashLexer : hashLexer), (match) => {
    const [text, comment, string, number, word] = match;
    const docstring = /^(?:"""|''')/.test(string ?? '') && before === ':';
    if (!comment) before = text;
    const kind = comment || docstring ? 'comment' : string ? 'string' : number ? 'number' : word ? 'name' : 'operator';
    const member = code[match.index - 1] === '.';
    const isKeyword = kind === 'name' && keywords.has(text) && !member;
    return { start: match.index, end: match.index + text.length, kind: isKeyword ? 'keyword' : kind };
  });
}

/** Pairs each item with the ranges that it touches, and drops those that touch none. Both lists are in order. */
export function touching<Item extends Range, R extends Range>(
  items: readonly Item[],
  ranges: readonly R[],
): [Item, R[]][] {
  let first = 0;
  return items.flatMap((item) => {
    while ((ranges[first]?.end ?? Number.POSITIVE_INFINITY) <= item.start) first++;
    let last = first;
    while ((ranges[last]?.start ?? Number.POSITIVE_INFINITY) < item.end) last++;
    return last > first ? [[item, ranges.slice(first, last)]] : [];
  });
}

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

const declarers = new Set(['def', 'class', 'function', 'const', 'let', 'var', 'as', 'for', 'lambda']);

const turns = new Set(['return', 'break', 'continue', 'raise', 'throw', 'yield', 'pass', 'elif', 'else']);

/**
 * The lexemes in which doubt matters. Any words would do in a comment, and any name where it is made up. At the first
 * word of a statement the model chooses among many good ways to go on, unless that word turns the flow of control.
 */
export function consequential(text: string, lexemes: Lexeme[]): Lexeme[] {
  const code = lexemes.filter(({ kind }) => kind !== 'comment');
  const words = code.map(({ start, end }) => text.slice(start, end));
  const seen = new Set<string>();
  let depth = 0;
  let inParameters = false;
  return code.filter(({ kind, start }, at) => {
    const [before = '', word = ''] = [words[at - 1], words[at]];
    if (word === '(' && depth === 0) inParameters = [before, words[at - 2]].some(startsFunction);
    if ('(['.includes(word)) depth++;
    if (')]'.includes(word)) depth = Math.max(0, depth - 1);
    const isNew = kind === 'name' && !seen.has(word);
    seen.add(word);
    const opensLine = at === 0 || text.slice(code[at - 1]?.end, start).includes('\n');
    if (opensLine && depth === 0 && (kind === 'name' || kind === 'keyword')) return turns.has(word);
    if (!isNew) return true;
    const parameter = inParameters && depth === 1 && '(,'.includes(before);
    const ownAttribute = before === '.' && ['self', 'this'].includes(words[at - 2] ?? '');
    const assigned = (before !== '.' || ownAttribute) && isBound(words.slice(at + 1, at + 12), depth);
    return !(declarers.has(before) || parameter || assigned);
  });
}

function startsFunction(word: string | undefined): boolean {
  return word === 'def' || word === 'function';
}

/** `= x` and `, b = x` bind the name before them, but within brackets `= x` passes a keyword, which can be wrong. */
function isBound(following: string[], depth: number): boolean {
  let at = 0;
  while (following[at] === ',') at += 2;
  if (following[at] === '=') return following[at + 1] !== '=' && (depth === 0 || following[at + 1] === '>');
  return following[at] === 'in';
}
