import type { UncheckedExample } from '../core/spec.js';
import type { Target } from '../core/task.js';
import { isJson } from '../core/text.js';
import { asText, type Block, withoutTrailingBlanks } from './blocks.js';
import { exercises, launchLine } from './shell.js';
import type { Traits } from './traits.js';
import { type Entry, isTemplateOutput } from './transcript.js';

interface Field {
  side: 'input' | 'output' | 'arguments';
  lines: string[];
  /** Its label as written. */
  label: string;
  /** Set as code, so it is a value and not a description of one. */
  marked: boolean;
  /** Something above calls it an example. */
  announced: boolean;
  /** Nothing but its own label stands between it and the field before. */
  follows: boolean;
}

/** Something that is meant as an example: its commands, or why they cannot be told. */
export type Candidate = { quote: string; entries: Entry[] } | UncheckedExample;

const inputWords = 'input|stdin|entrada|eingabe|entrée|输入|入力|ввод';
const outputWords = 'output|stdout|salida|saída|ausgabe|sortie|输出|出力|вывод';
export const fieldLabel = new RegExp(
  String.raw`^[\s#>*-]{0,8}(?:(?:example|sample|expected|test)(?: \d+)?:? )?(${inputWords}|${outputWords}|argument(?:s|os|e)|args)(?: \d+| esperada)?(?:\*\*)?(?: ?[:：](?:\*\*)?|$)`,
  'i',
);
const sideOf = (label: string): Field['side'] =>
  /^arg/i.test(label) ? 'arguments' : new RegExp(inputWords, 'i').test(label) ? 'input' : 'output';
const standsForValue = /^(?:an? |the )?(?:name|text|word|sentence|value|result|answer|message|date|amount)s?$/i;
const describes =
  /\b(?:integers?|strings?|numbers?|lines?|separated|containing|list of|followed by|each|their|should|must|stdin|standard (?:in|out)put|files?|format(?:ted)?|none|nothing|empty)\b/i;

/** Input and output pairs, under labels or in a table, each as the one command that it stands for. */
export function findPairs(blocks: Block[], target: Target, traits: Traits): Candidate[] {
  const fields = readFields(blocks);
  const labelled = fields.flatMap((output, index) => {
    const input = fields[index - 1];
    if (output.side !== 'output' || !output.follows || !input || input.side === 'output') return [];
    const before = input.follows ? fields[index - 2] : undefined;
    const given = before && before.side !== 'output' && before.side !== input.side ? [before, input] : [input];
    const quote = [...given, output].map(({ label, lines }) => `${label} ${lines.join('\n')}`).join('\n');
    return [{ quote, given, output }];
  });
  return [...labelled, ...blocks.flatMap((block) => readTable(block, target))].flatMap(
    ({ quote, given, output }): Candidate[] => {
      const all = [...given, output];
      const typed = given.at(-1)?.lines ?? [];
      if (!all.every((field) => isValue(field, traits))) return [];
      if (isTemplateOutput(typed, '') && !(traits.speaksJson && /^[[{]/.test(typed[0] ?? ''))) return [];
      if (all.some((field) => isNotation(field, traits))) {
        return [{ quote, reason: 'its quotes, escapes or names may or may not be typed' }];
      }
      // A table may explain the idea, while the program itself speaks JSON.
      const lacksJson =
        quote.includes('|') && traits.speaksJson && !all.some(({ lines }) => /^[[{]/.test(lines[0] ?? ''));
      if (lacksJson) return [{ quote, reason: 'it is not in the JSON that the program speaks', illustrates: true }];
      const call = callFor(given, target, traits);
      return [call ? { quote, entries: [{ ...call, output: output.lines }] } : { quote, reason: unknownInput }];
    },
  );
}

export const unknownInput = 'it does not say how the program is given its input';

/** The rows of a Markdown table whose last column is a result. */
function readTable({ lines }: Block, target: Target): { quote: string; given: Field[]; output: Field }[] {
  const rule = lines.findIndex((line) => /^[\s|:-]+$/.test(line) && line.includes('|') && line.includes('-'));
  const cellsOf = (line = ''): string[] =>
    line
      .trim()
      .replace(/^\||\|$/g, '')
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim().replaceAll('\\|', '|'));
  const heads = rule > 0 ? cellsOf(lines[rule - 1]).map((head) => head.replaceAll('*', '')) : [];
  const result = heads.findIndex(
    (head, at) => at > 0 && new RegExp(`${outputWords}|^(?:expected|result|prints|out$)`, 'i').test(head),
  );
  return lines
    .slice(rule + 1)
    .filter((line) => heads.length > 1 && line.includes('|'))
    .flatMap((quote) => {
      const fields = cellsOf(quote).map((cell, at): Field => {
        const code = /^`([^`]+)`$/.exec(cell)?.[1];
        const label = heads[at] ?? '';
        return {
          side: sideOf(label),
          label,
          lines: (code ?? cell).split(/<br ?\/?>/),
          marked: !!code,
          announced: true,
          follows: true,
        };
      });
      const command = fields.find(({ lines }) => exercises(lines[0]?.replace(/^\$ /, '') ?? '', target));
      const output =
        fields[result] ??
        (command === fields[0] && (fields[1]?.marked || /^[\d.-]+$/.test(fields[1]?.lines.join() ?? ''))
          ? fields[1]
          : undefined);
      if (!output) return [];
      const before = fields.slice(0, result);
      const named = before.filter(({ side }) => side !== 'output');
      // Columns with names of their own, such as `a` and `b`, are the arguments in order.
      const joined = {
        ...output,
        side: 'input' as const,
        label: '',
        marked: false,
        lines: [before.flatMap((field) => field.lines).join(' ')],
      };
      const given = command
        ? [{ ...command, side: 'input' as const, marked: true }]
        : named.length > 0
          ? named
          : [joined];
      return given[0] === joined && !/\d/.test(joined.lines.join()) ? [] : [{ quote, given, output }];
    });
}

function callFor(given: Field[], target: Target, traits: Traits): Omit<Entry, 'output'> | undefined {
  const field = given.find(({ side }) => side === 'input');
  const args = given.find(({ side }) => side === 'arguments')?.lines.join(' ');
  const line = field?.lines.length === 1 ? field.lines[0]?.replace(/^\$ /, '') : undefined;
  if (line && exercises(line, target)) return { command: line };
  const launch = launchLine(target);
  if (!launch || (target.kind !== 'command' && target.kind !== 'interactive')) return undefined;
  const stdin = field && { stdin: asText(field.lines) };
  if (args) return { command: `${launch} ${args}`, ...stdin };
  // Only of English prose can it be told that it speaks of no arguments.
  const mayBeFed = traits.readsStdin || /input|stdin/i.test(field?.label ?? '');
  if (!traits.takesArguments) return mayBeFed ? { command: launch, ...stdin } : undefined;
  return line && !traits.readsStdin ? asArguments(line, launch, traits) : undefined;
}

/** The text as the program's arguments, if it is plain and there is no doubt how it splits. */
export function asArguments(text: string, launch: string, { argumentCount }: Traits): { command: string } | undefined {
  const words = text.split(/ +/);
  const splits =
    argumentCount === undefined
      ? words.length === 1 || words.some((word) => /^-?[\d.]+$|^--?\w/.test(word))
      : words.length === argumentCount;
  return splits && /^[\p{L}\w .,:+/=@%-]+$/u.test(text) ? { command: `${launch} ${text}` } : undefined;
}

/** It is a value, and not the description of one. */
function isValue({ lines, marked, announced }: Field, traits: Traits): boolean {
  const text = lines.join('\n');
  if (text.trim() === '' || isFormula(text)) return false;
  if (marked || /^(["']).*\1$/.test(text) || (traits.speaksJson && isJson(text))) return true;
  if (standsForValue.test(text) || (/^[A-Z].* .*\.$/.test(text) && !announced)) return false;
  if (describes.test(text) || /`| \([a-z][^)]*\)$/.test(text)) return false;
  return announced || !/\p{Ll}{2,} \p{Ll}|^[\p{L} ]+$/iu.test(text);
}

/** Quotes, `\n` and `x = 1` are notations for a value. */
function isNotation({ lines: [text = '', more], marked }: Field, traits: Traits): boolean {
  if (more !== undefined || (traits.speaksJson && isJson(text))) return false;
  return /^(["']).*\1$|\\n/.test(text) || (!marked && /^\w+ = /.test(text));
}

/** Such as `N M` above `a1 a2`, or a range of values. */
function isFormula(text: string): boolean {
  return /^[NMKQT](?: [A-Z]\b|\n| \(|$)|[<≤]=? ?[A-Za-z] ?[<≤]/.test(text);
}

function readFields(blocks: Block[]): Field[] {
  const fields: Field[] = [];
  let announced = false;
  let follows = false;
  for (const block of blocks) {
    const last = fields.at(-1);
    if (block.kind !== 'text' && !fieldLabel.test(block.lines[0] ?? '')) {
      if (last && follows && last.lines.length === 0) Object.assign(last, { lines: block.lines, marked: true });
      else follows = false;
      continue;
    }
    // `open` takes the lines under a label that has no value beside it.
    let open = follows && last?.lines.length === 0 ? last : undefined;
    for (const line of block.lines.flatMap(splitInlinePair)) {
      announced ||=
        /(?:\b(?:examples?|samples?|for instance|e[jx]empl[oe]s?|beispiele?)\b|例)[^.]{0,20}$|^\W{0,8}(?:example|sample) \w*put/i.test(
          line,
        );
      const label = fieldLabel.exec(line);
      if (label) {
        const value = line.slice(label[0].length).trim();
        const code = /^`([^`]+)`[.,;]?$/.exec(value)?.[1];
        const field: Field = {
          side: sideOf(label[1] ?? ''),
          label: label[0].trim(),
          lines: value ? [code ?? value] : [],
          marked: !!code,
          announced,
          follows,
        };
        fields.push(field);
        open = value ? undefined : field;
        follows = true;
      } else if (open && !/^(?:explanation|note|example|e[jx]empl[oe]|beispiel)\b/i.test(line)) open.lines.push(line);
      else if (line.trim() !== '') {
        // A line straight under an inline output may be more of that output.
        const previous = fields.at(-1);
        const mayContinue =
          follows && block.lines[0] !== line && !/^(?:explanation|note|example|e[jx]empl[oe]|beispiel)\b/i.test(line);
        if (previous && mayContinue && !previous.marked) previous.lines = [];
        open = undefined;
        follows = false;
      }
    }
  }
  return fields.map((field) => ({ ...field, lines: withoutTrailingBlanks(field.lines) }));
}

function splitInlinePair(line: string): string[] {
  const opens = new RegExp(String.raw`^[\s*-]{0,8}(?:example:? )?(?:${inputWords}):`, 'i').test(line);
  const at = opens ? line.search(new RegExp(String.raw` (?:\*\*)?(?:expected )?(?:${outputWords}):`, 'i')) : -1;
  return at < 0 ? [line] : [line.slice(0, at).replace(/(?:,|;| ->| →| =>)$/, ''), line.slice(at + 1)];
}
