import { type Lexeme, lex } from './lexemes.js';

const declarers = new Set(['def', 'class', 'function', 'const', 'let', 'var', 'as', 'for', 'lambda']);

/** The parts of a file in which doubt matters: not comments, and not a name where it is made up, since any would do. */
export function consequential(path: string, text: string): Lexeme[] {
  const code = lex(text, path).filter(({ kind }) => kind !== 'comment');
  const words = code.map(({ start, end }) => text.slice(start, end));
  const seen = new Set<string>();
  let depth = 0;
  let inParameters = false;
  return code.filter(({ kind }, at) => {
    const [before = '', word = ''] = [words[at - 1], words[at]];
    if (word === '(' && depth === 0) inParameters = [before, words[at - 2]].some(startsFunction);
    if ('(['.includes(word)) depth++;
    if (')]'.includes(word)) depth = Math.max(0, depth - 1);
    if (kind !== 'name' || seen.has(word)) return true;
    seen.add(word);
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
