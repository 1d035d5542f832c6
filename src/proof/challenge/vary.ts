import type { Case, CaseStep } from '../../core/evidence.js';
import { hashValue } from '../../core/hash.js';
import type { Files } from '../../core/snapshot.js';
import type { Target } from '../../core/task.js';
import { callsOf, fedText, isRequest, programArguments } from '../../spec/shell.js';
import { traitsOf } from '../../spec/traits.js';
import { isTestFile } from './mutants.js';

interface Setting {
  target: Target;
  requirement: string;
  /** The program's text. A word that it quotes is a command or a key, and so is left as it is. */
  code: string;
}

export function settingOf(target: Target, requirement: string, files: Files): Setting {
  const texts = [...files].filter(([path]) => !isTestFile(path) && !path.endsWith('.md')).map(([, text]) => text);
  return { target, requirement, code: texts.join('\n') };
}

/** A line of a case, taken apart into what can be varied. */
interface Line {
  /** Arguments, or the calls of a library's example as one text. */
  items: string[];
  stdin?: string;
  isCode?: true;
  render(items: string[], stdin?: string): string;
}
interface Input {
  lines: Line[];
  files: Record<string, string>;
}
type Pick = <T>(items: readonly T[]) => T;

const quoted = (word: string): string => (/^[\w./:=,+@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const piped = (stdin: string | undefined, command: string): string =>
  stdin
    ? `printf ${stdin.startsWith('-') ? '-- ' : ''}${quoted(stdin.replace(/[\\%]/g, '$&$&').replaceAll('\n', '\\n'))} | ${command}`
    : command;

/**
 * Inputs like the case's own, without expected outputs: a few far from it, and then with an item repeated, dropped, moved or
 * changed. The first is the case's own input. The same case always gives the same ones. None, if it has no input that can be varied,
 * or if chance or the clock decide the output.
 */
export function variationsOf(one: Case, setting: Setting, count: number): Case[] {
  if (traitsOf(setting.requirement, setting.target.entry).varies) return [];
  const lines = one.steps.flatMap((step) => lineOf(step, one.files, setting.target) ?? []);
  if (lines.length < one.steps.length) return [];
  // A file that was only fed to the program is now its standard input, and is varied and shown as that.
  const named = [setting.code, ...lines.map(({ items, render }) => render(items))].join('\n');
  const isSpent = (path: string): boolean =>
    one.steps.some(({ command }) => command.includes(path)) && !named.includes(path);
  const own: Input = { lines, files: Object.fromEntries(Object.entries(one.files).filter(([path]) => !isSpent(path))) };
  const pick = picker(hashValue(one.steps));
  const trials = new Map<string, Case>();
  const add = (input: Input): void => {
    const trial = trialOf(input);
    trials.set(trial.id, trial);
  };
  add(own);
  if (setting.target.kind === 'command') farFrom(own, setting).forEach(add);
  for (let attempt = 0; attempt < count * 4 && trials.size <= count; attempt++) {
    let input = own;
    for (let change = 0; change <= attempt % 3; change++) input = varied(input, setting, pick);
    add(input);
  }
  return trials.size > 1 ? [...trials.values()] : [];
}

function lineOf({ command, stdin, exit }: CaseStep, files: Case['files'], target: Target): Line | undefined {
  const calls = callsOf(command);
  // What fails on purpose has no near neighbours that are sure to be valid.
  if (exit || calls.some(isRequest) || /&(?!&)\s*$/.test(command)) return undefined;
  const last = calls.at(-1);
  const items = last && programArguments(last, target);
  const fed = last && fedText(last, files, stdin);
  const isPlain = calls.length === (last?.from ? 2 : 1) && !/^\w+=|[$`]|2>/.test(command.replace(/'[^']*'/g, ''));
  if (last && items && fed !== undefined && isPlain && last.writes.length === 0) {
    const launch = last.words.slice(0, last.words.length - items.length);
    const text = fed.replace(/(?<=[^\n])$/, '\n');
    return { items, stdin: text, render: (args, input) => piped(input, [...launch, ...args].map(quoted).join(' ')) };
  }
  if (last && !items && /\w\(/.test(stdin ?? last.words.at(-1) ?? '') && calls.length === 1) {
    const words = stdin === undefined ? last.words.slice(0, -1).map(quoted).join(' ') : '';
    const render = ([code = '']: string[]): string => (words ? `${words} ${quoted(code)}` : piped(code, command));
    return { items: [stdin ?? last.words.at(-1) ?? ''], isCode: true, render };
  }
  return { items: [], render: () => piped(stdin, command) };
}

function trialOf({ lines, files }: Input): Case {
  const command = lines.map(({ items, stdin, render }) => render(items, stdin)).join(' && ');
  const id = `case:${hashValue([command, files]).slice(0, 6)}`;
  return { id, source: 'tester', title: command.slice(0, 100), files, steps: [{ command, exit: 0 }] };
}

/** What a short example tends to hide: several lines, an empty one, the other case, larger numbers, and a mark that comes again. */
function farFrom(input: Input, setting: Setting): Input[] {
  const free = (change: (word: string) => string) => (text: string) =>
    text.replace(/\d+|\p{L}+/gu, (word) => (isFixed(word, setting) ? word : change(word)));
  const recased = free((word) => (word === word.toUpperCase() ? word.toLowerCase() : word.toUpperCase()));
  const larger = free((word) => (/^[1-9]\d{0,2}$/.test(word) ? String(Number(word) * 3 + 4) : word));
  const longer = free((word) => (/^\d/.test(word) ? word : word + word.slice(-2)));
  const markedAgain = (text: string): string => text.replace(/(?<=\p{L})[=.:/_-][\p{L}\d]+$/mu, '$&$&');
  const everywhere = (change: (text: string) => string): Input => withTexts(input, change, change);
  const grown = (text: string): string => {
    const lines = text.replace(/\n$/, '').split('\n');
    const rows = lines.slice(lines.length > 1 ? headOf(lines) : 0);
    if (!hasRows(text) && lines.length > 1) return text;
    const more = [...rows.map((row) => larger(longer(row))), ...rows.slice(0, 1)];
    return `${[...lines, ...more].join('\n')}\n`;
  };
  const gapped = (text: string): string => (hasRows(text) ? text.replace(/[^\n]+\n?$/, '\n$&') : text);
  const inTexts = (change: (text: string) => string): Input => withTexts(input, change, (item) => item);
  return [inTexts(grown), ...[recased, larger, markedAgain].map(everywhere), inTexts(gapped)];
}

function withTexts(input: Input, inText: (text: string) => string, inItem: (item: string) => string): Input {
  const body = (text: string): string => text && inText(text);
  return {
    lines: input.lines.map((line) => ({
      ...line,
      items: line.items.map((item) => (!line.isCode && isFree(item, input) ? inItem(item) : item)),
      stdin: line.stdin && body(line.stdin),
    })),
    files: Object.fromEntries(Object.entries(input.files).map(([path, text]) => [path, body(text)])),
  };
}

/** An option has its meaning, and a file's name may be needed by another line. */
function isFree(word: string, { lines, files }: Input): boolean {
  return !/^--?[a-z]/i.test(word) && !Object.hasOwn(files, word) && (lines.length === 1 || !/\w\.[a-z]+$/.test(word));
}

function isFixed(word: string, { code }: Setting): boolean {
  if (/^\d/.test(word)) return false;
  return /^(?:true|false|null|none)$/i.test(word) || code.includes(`'${word}'`) || code.includes(`"${word}"`);
}

/** A table's heading and a leading count have their places. */
function headOf(lines: string[]): number {
  return /,/.test(lines[0] ?? '') || Number(lines[0]) === lines.length - 1 ? 1 : 0;
}

/** Lines can be added and taken away. */
function hasRows(text: string): boolean {
  const lines = text.replace(/\n$/, '').split('\n');
  return Number(lines[0]) !== lines.length - 1 && !/^[[{]/.test(text);
}

function varied(input: Input, setting: Setting, pick: Pick): Input {
  const { lines, files } = input;
  const replacing = (at: number, line: Partial<Line>): Input => ({
    files,
    lines: lines.map((old, index) => (index === at ? { ...old, ...line } : old)),
  });
  const ways = [
    ...Object.entries(files).map(
      ([path, text]) =>
        (): Input => ({ lines, files: { ...files, [path]: variedText(text, setting, pick) } }),
    ),
    ...lines.flatMap(({ items, stdin, isCode }, at) => {
      if (isCode) return [(): Input => replacing(at, { items: [variedCalls(items[0] ?? '', setting, pick)] })];
      const free = [...items.keys()].filter((index) => isFree(items[index] ?? '', input));
      const { argumentCount } = traitsOf(setting.requirement, setting.target.entry);
      const isList = argumentCount === undefined && free.length === items.length && isSeries(items);
      const one = (index: number): string[] =>
        items.map((item, other) => (other === index ? variedLine(item, setting, pick) : item));
      return [
        ...(stdin ? [(): Input => replacing(at, { stdin: variedText(stdin, setting, pick) })] : []),
        ...(free.length > 0 ? [(): Input => replacing(at, { items: one(pick(free)) })] : []),
        ...(isList ? [(): Input => replacing(at, { items: rearranged(items, pick) })] : []),
      ];
    }),
  ];
  return ways.length > 0 ? pick(ways)() : input;
}

/** Three or more of a kind are a list. Two may be a pair, each with its own meaning. */
function isSeries(items: string[]): boolean {
  return items.length > 2 && new Set(items.map((item) => /^-?\d/.test(item))).size === 1;
}

function rearranged(items: string[], pick: Pick): string[] {
  const at = pick([...items.keys()]);
  const item = items[at] ?? '';
  const others = items.filter((_, index) => index !== at);
  return pick([[...items, item], others.length > 0 ? others : items, [...others, item], [item, ...others]]);
}

function variedText(text: string, setting: Setting, pick: Pick): string {
  const lines = text.replace(/\n$/, '').split('\n');
  const at = pick([...lines.keys()]);
  const head = headOf(lines);
  // A dialogue's answers have their places too.
  const isList = setting.target.kind === 'command' && hasRows(text) && lines.length > head + 1;
  const changed = lines.map((line, index) =>
    index === at && (at >= head || lines.length === 1) ? variedLine(line, setting, pick) : line,
  );
  return `${(isList && pick([true, false]) ? [...lines.slice(0, head), ...rearranged(lines.slice(head), pick)] : changed).join('\n')}\n`;
}

function variedLine(line: string, setting: Setting, pick: Pick): string {
  const words = line.split(' ');
  if (isSeries(words) && !/[,:{]/.test(line) && pick([true, false])) return rearranged(words, pick).join(' ');
  return withOneOf(line, /\d+|\p{L}{2,}/gu, pick, (word) => variedWord(word, setting, pick));
}

/** Only the literals that are passed change, never a name. */
function variedCalls(code: string, setting: Setting, pick: Pick): string {
  return withOneOf(code, /(?<=[(,:] ?)(?:\[[^[\]()]+\]|\d+|'[^'\\\n]+'|"[^"\\\n]+")(?=[,)}])/g, pick, (literal) => {
    const inner = literal.slice(1, -1);
    if (/^\d/.test(literal)) return variedWord(literal, setting, pick);
    if (!literal.startsWith('[')) return literal[0] + variedLine(inner, setting, pick) + literal[0];
    return `[${pick([true, false]) ? rearranged(inner.split(/, ?/), pick).join(', ') : variedLine(inner.replaceAll(', ', ','), setting, pick)}]`;
  });
}

function withOneOf(text: string, pattern: RegExp, pick: Pick, change: (found: string) => string): string {
  const found = [...text.matchAll(pattern)];
  if (found.length === 0) return text;
  const { 0: old, index } = pick(found);
  return text.slice(0, index) + change(old) + text.slice(index + old.length);
}

function variedWord(word: string, setting: Setting, pick: Pick): string {
  if (isFixed(word, setting)) return word;
  if (!/^\d/.test(word)) return pick([word.slice(0, -1), word + word.slice(-1), [...word].reverse().join('')]);
  if (word.length > 9) return word;
  const n = Number(word);
  // A number that the requirement names is likely a boundary.
  const stated = (setting.requirement.match(/\b\d{1,9}\b/g) ?? [])
    .map(Number)
    .filter((other) => other > n / 10 && other < n * 10);
  const next = pick([n + 1, n > 1 ? n - 1 : n + 2, n + 3, ...(stated.length > 0 ? [pick(stated)] : [])]);
  return String(next).padStart(word.startsWith('0') ? word.length : 0, '0');
}

function picker(seed: string): Pick {
  let state = Number.parseInt(seed.slice(0, 7), 16) + 1;
  return (items) => {
    state = (state * 48_271) % 2_147_483_647;
    return items[state % items.length] as (typeof items)[number];
  };
}
