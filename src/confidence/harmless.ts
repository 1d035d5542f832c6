import type { Lexeme } from './lexemes.js';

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
