import { isSource } from './names.js';

const definition =
  /^[ \t]*(?:export )?(?:default )?(?:async )?(?:def|class|function\*?|interface|fn|func) ([\w$]+)|^(?:export )?(?:const|let|var) ([\w$]+)/gm;
const entryPoint = /^if __name__ ?==|^main\(/m;
const imports = /^(?:import|from) |\brequire\(/m;
const comment = /^(?:#|\/\/|\{?\/\*|<!--|(?=[[(]?(?:\.\.\.|…)))(.*)/;
const elisions = [
  /\b(?:rest|remainder) of (?:the |your )?(?:\w+ )?(?:code|file|class|function|method|program|script|implementation|module|logic|test)s?\b(?:\W*$|.*(?:same|unchanged|here|before|\.\.\.))/i,
  /\b(?:rest|remaining|other|existing|previous|everything else|code|methods|functions|imports)\b(?: \w+){0,4}\W+(?:unchanged|omitted|the same\W*$|as before|as is\b)/i,
  /(?:\.\.\.|…)\W*(?:the |your )?(?:rest|existing|previous|other|remaining|same|unchanged)\b/i,
  /^\W*(?:existing|previous|other|remaining) (?:code|methods|functions|imports)(?: goes)?(?: here)?\W*$/i,
  /^\W*(?:unchanged|same as (?:before|above)|no changes?(?: here| needed)?)\W*$/i,
];

export function definitionsOf(text: string): Set<string> {
  return new Set(Array.from(text.matchAll(definition), (match) => match[1] ?? match[2] ?? ''));
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** The line that says code was left out, unless the old file has that line too. */
export function elisionIn(text: string, old = ''): string | undefined {
  const oldLines = new Set(linesOf(old));
  return linesOf(text).find((line) => {
    const remark =
      line.length > 160 || oldLines.has(line)
        ? undefined
        : comment.exec(line.replace(/^(?:pass|\.\.\.) +(?=#)/, ''))?.[1];
    if (remark === undefined) return false;
    return /^(?:#|\/\/) ?(?:\.\.\.|…)$/.test(line) || elisions.some((pattern) => pattern.test(remark));
  });
}

/** A few lines of the old file and nothing new. */
export function isQuotation(text: string, old: string): boolean {
  const oldLines = linesOf(old);
  const known = new Set(oldLines);
  const lines = linesOf(text).filter((line) => !/^(?:#|\/\/)/.test(line));
  return lines.length * 2 <= oldLines.length && lines.length > 0 && lines.every((line) => known.has(line));
}

/** Whether the two texts look like versions of one file. */
export function resembles(text: string, old: string): boolean {
  const defined = definitionsOf(old);
  const [before, after] =
    defined.size > 0 ? [defined, definitionsOf(text)] : [new Set(linesOf(old)), new Set(linesOf(text))];
  return before.size > 0 && [...before].filter((item) => after.has(item)).length * 2 >= before.size;
}

export function startsIndented(text: string): boolean {
  return /^[ \t]/.test(text.split('\n').find((line) => !/^(?:#|\/\/|$)/.test(line.trim())) ?? '');
}

/** Why `text` cannot replace `old`, if it is only a part of the file. `elsewhere` holds what other files now define. */
export function whyFragment(
  path: string,
  text: string,
  old: string,
  elsewhere: (name: string) => boolean,
): string | undefined {
  if (old.trim() === '') return undefined;
  if (text.trim() === '') return 'is empty';
  const elision = elisionIn(text, old);
  if (elision) return `leaves code out (\`${elision}\`)`;
  if (!isSource(path)) return undefined;
  if (startsIndented(text) && !startsIndented(old)) return 'starts in the middle of the code';
  const before = definitionsOf(old);
  const after = definitionsOf(text);
  const dropped = [...before].filter((name) => !after.has(name));
  const lost = dropped.filter((name) => !elsewhere(name));
  const short = text.length < old.length * 0.6 && (lost.length > 0 || dropped.length === 0);
  const standsAlone = entryPoint.test(text) && after.size > 0;
  if (lost.length > 0 && (callsUndefined(text, lost) || (short && !standsAlone && lost.length * 2 > before.size))) {
    return `drops ${lost.slice(0, 6).join(', ')}${lost.length > 6 ? ' and more' : ''}`;
  }
  const stub = /^[ \t]*\.\.\.[ \t\r]*$/m;
  if (short && stub.test(text) && !stub.test(old)) return 'leaves code out (`...`)';
  const lostFrame =
    (entryPoint.test(old) && !entryPoint.test(text) && !imports.test(text)) ||
    (imports.test(old) && !imports.test(text) && !standsAlone && text.length < old.length * 0.3);
  const lostStart = entryPoint.test(old) && !entryPoint.test(text) && [...after].some((name) => before.has(name));
  const tiny = linesOf(text).length * 5 <= linesOf(old).length && !standsAlone;
  return short && (lostFrame || lostStart || tiny || isQuotation(text, old))
    ? 'holds only a part of the file'
    : undefined;
}

/** Whether one of these names is called, and is neither imported nor assigned. */
function callsUndefined(text: string, names: string[]): boolean {
  if (/^from \S+ import \*/m.test(text)) return false;
  const called = new Set<string>();
  const bound = new Set<string>();
  for (const [, name = '', call] of text.matchAll(/(?<![\w$.])([\w$]+)(\()?/g)) (call ? called : bound).add(name);
  return names.some((name) => called.has(name) && !bound.has(name));
}
