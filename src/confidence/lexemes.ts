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
