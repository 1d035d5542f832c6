import type { Case, CaseStep } from '../../core/evidence.js';
import { hashValue } from '../../core/hash.js';
import type { Target } from '../../core/task.js';
import { callsOf, fedText, isRequest, programArguments } from '../../spec/shell.js';
import { traitsOf } from '../../spec/traits.js';

export interface Setting {
  target: Target;
  requirement: string;
  /** The program's text. A word that it quotes is a command or a key, and so is left as it is. */
  code: string;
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
 * Inputs like the case's own, without expected outputs: an item is repeated, dropped, moved or changed. The first is
 * the case's own input. The same case always gives the same ones. None, if it has no input that can be varied.
 */
export function variationsOf(one: Case, setting: Setting, count: number): Case[] {
  const lines = one.steps.flatMap((step) => lineOf(step, one.files, setting.target) ?? []);
  if (lines.length < one.steps.length) return [];
  const own: Input = { lines, files: one.files };
  const pick = picker(hashValue(one.steps));
  const trials = new Map<string, Case>();
  const add = (input: Input): void => {
    const trial = trialOf(input);
    trials.set(trial.id, trial);
  };
  add(own);
  if (setting.target.kind === 'command') add(grown(own));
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

/** An example of one line hides how the program parts one result from the next. */
function grown({ lines, files }: Input): Input {
  const twice = (text: string): string => (/^.+\n?$/.test(text) ? `${text.trimEnd()}\n`.repeat(2) : text);
  return {
    lines: lines.map((line) => ({ ...line, stdin: line.stdin && twice(line.stdin) })),
    files: Object.fromEntries(Object.entries(files).map(([path, text]) => [path, twice(text)])),
  };
}

function varied(input: Input, setting: Setting, pick: Pick): Input {
  const { lines, files } = input;
  const isFree = (word: string): boolean =>
    !/^--?[a-z]/i.test(word) && !Object.hasOwn(files, word) && !/\w\.[a-z]+$/.test(word);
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
      const free = [...items.keys()].filter((index) => isFree(items[index] ?? ''));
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
  // A dialogue's answers, a table's heading and a leading count have their places.
  const head = /,/.test(lines[0] ?? '') || Number(lines[0]) === lines.length - 1 ? 1 : 0;
  const isList =
    setting.target.kind === 'command' &&
    Number(lines[0]) !== lines.length - 1 &&
    lines.length > head + 1 &&
    !/^[[{]/.test(text);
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

function variedWord(word: string, { requirement, code }: Setting, pick: Pick): string {
  if (!/^\d/.test(word)) {
    const isFixed =
      /^(?:true|false|null|none)$/i.test(word) || code.includes(`'${word}'`) || code.includes(`"${word}"`);
    return isFixed ? word : pick([word.slice(0, -1), word + word.slice(-1), [...word].reverse().join('')]);
  }
  if (word.length > 9) return word;
  const n = Number(word);
  // A number that the requirement names is likely a boundary.
  const stated = (requirement.match(/\b\d{1,9}\b/g) ?? [])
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
