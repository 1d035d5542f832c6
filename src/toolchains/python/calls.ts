import type { CaseStep } from '../../core/evidence.js';
import type { ShownCall } from '../language.js';

const literal = /^(?:['"[({<]|(?:datetime\.)?\w+\(.*\)$)/;
/** A text in quotes, or else a date, a time or a span that is written without its module. */
const moment = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?<![\w.])(datetime|date|time|timedelta)\((?:([\d, ]+)\))?/g;
const constants: Record<string, string> = { true: 'True', false: 'False', null: 'None' };
const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** As at Python's prompt, a value is shown by its `repr`. A number or bare text is shown as it prints. */
export function callStep(calls: ShownCall[], path: string | undefined): CaseStep | null {
  const module = path?.replace(/^src\/|(?:\/__(?:init|main)__)?\.py$/g, '').replaceAll('/', '.');
  const isPrinted = (code: string): boolean => /^print\(|\n/.test(code);
  const lines = calls.map(({ code, result }) =>
    result === undefined || isPrinted(code) ? code : `print(${literal.test(result) ? `repr(${code})` : code})`,
  );
  const results = calls.flatMap(({ code, result }) =>
    result === undefined ? [] : [isPrinted(code) ? result : withMoments(asRepr(result))],
  );
  if (results.includes(null)) return null;
  const script = [...(module ? [`from ${module} import *`] : []), ...lines].join('\n');
  return { command: `python3 -c ${quoted(script)}`, stdout: `${results.join('\n')}\n` };
}

/** People write `["a","b"]` for what Python shows as `['a', 'b']`. */
function asRepr(value: string): string {
  if (!/^(?:["[({]|(?:Decimal|Fraction)\()/.test(value))
    return Object.hasOwn(constants, value) ? `${constants[value]}` : value;
  return value.replace(
    /'(?:[^'\\]|\\.)*'|"([^"'\\]*)"|"(?:[^"\\]|\\.)*"|([,:])(?![ )])/g,
    (whole, text?: string, mark?: string) => (mark ? `${mark} ` : text === undefined ? whole : `'${text}'`),
  );
}

/** And `datetime(2026, 1, 5)` for `datetime.datetime(2026, 1, 5, 0, 0)`. Null where only Python could tell what it shows. */
function withMoments(value: string): string | null {
  if (!literal.test(value) || value.startsWith('<')) return value;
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
