import type { CaseStep } from '../../core/evidence.js';
import type { ShownCall } from '../language.js';

const literal = /^(?:['"[({<]|(?:datetime\.)?\w+\(.*\)$)/;
const text = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g;
/** A text in quotes, or else a date, a time or a span that is written without its module. */
const moment = new RegExp(String.raw`${text.source}|(?<![\w.])(datetime|date|time|timedelta)\((?:([\d, ]+)\))?`, 'g');
const setItem = new RegExp(String.raw`${text.source}|[^\s,{}]+`, 'g');
const sortedSet = '(lambda it: "{" + ", ".join(sorted(map(repr, it))) + "}" if type(it) is set else repr(it))';
const constants: Record<string, string> = { true: 'True', false: 'False', null: 'None' };
const quoted = (words: string): string => `'${words.replaceAll("'", `'\\''`)}'`;

export function callStep(calls: ShownCall[], path: string | undefined): CaseStep | null {
  const module = path?.replace(/^src\/|(?:\/__(?:init|main)__)?\.py$/g, '').replaceAll('/', '.');
  const shown = calls.map(printing);
  if (shown.some(({ output }) => output === null)) return null;
  const script = [...(module ? [`from ${module} import *`] : []), ...shown.map(({ line }) => line)].join('\n');
  return {
    command: `python3 -c ${quoted(script)}`,
    stdout: `${shown.flatMap(({ output }) => output ?? []).join('\n')}\n`,
  };
}

/**
 * As at Python's prompt, a value is shown by its `repr`. A number or bare text is shown as it prints.
 * `output` is null where only Python could tell what it shows for the result.
 */
function printing({ code, result }: ShownCall): { line: string; output?: string | null } {
  if (result === undefined || /^print\(|\n/.test(code)) return { line: code, output: result };
  const value = asRepr(result);
  if (!literal.test(result)) return { line: `print(${code})`, output: value };
  const line = `print(repr(${code}))`;
  if (value.startsWith('<')) return { line, output: value };
  // A set has no order.
  const shape = value.replace(text, '_');
  if (/^\{[^{}():[]+\}$/.test(shape))
    return { line: `print(${sortedSet}(${code}))`, output: `{${value.match(setItem)?.toSorted().join(', ')}}` };
  return { line, output: /\{[^{}:]*,[^{}:]*\}/.test(shape) ? null : withMoments(value) };
}

/** People write `["a","b"]` for what Python shows as `['a', 'b']`. */
function asRepr(value: string): string {
  if (!/^(?:["[({]|(?:Decimal|Fraction)\()/.test(value))
    return Object.hasOwn(constants, value) ? `${constants[value]}` : value;
  return value.replace(
    /'(?:[^'\\]|\\.)*'|"([^"'\\]*)"|"(?:[^"\\]|\\.)*"|([,:])(?![ )])/g,
    (whole, plain?: string, mark?: string) => (mark ? `${mark} ` : plain === undefined ? whole : `'${plain}'`),
  );
}

/** And `datetime(2026, 1, 5)` for `datetime.datetime(2026, 1, 5, 0, 0)`. */
function withMoments(value: string): string | null {
  let isKnown = true;
  const shown = value.replace(moment, (whole, kind?: string, given?: string) => {
    if (!kind) return whole;
    isKnown &&= given !== undefined && kind !== 'timedelta';
    const fields = (given?.match(/\d+/g) ?? []).map(Number);
    const least = kind === 'datetime' ? 5 : kind === 'date' ? 3 : 2;
    const length = Math.max(least, fields.findLastIndex(Boolean) + 1);
    return `datetime.${kind}(${Array.from({ length }, (_, at) => fields[at] ?? 0).join(', ')})`;
  });
  return isKnown ? shown : null;
}
