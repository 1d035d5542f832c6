import type { CaseStep } from '../../core/evidence.js';
import type { ShownCall } from '../language.js';

const literal = /^(?:['"[({<]|\w+\(.*\)$)/;
const constants: Record<string, string> = { true: 'True', false: 'False', null: 'None' };
const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** As at Python's prompt, a value is shown by its `repr`. A number or bare text is shown as it prints. */
export function callStep(calls: ShownCall[], path: string | undefined): CaseStep {
  const module = path?.replace(/^src\/|(?:\/__(?:init|main)__)?\.py$/g, '').replaceAll('/', '.');
  const isPrinted = (code: string): boolean => /^print\(|\n/.test(code);
  const lines = calls.map(({ code, result }) =>
    result === undefined || isPrinted(code) ? code : `print(${literal.test(result) ? `repr(${code})` : code})`,
  );
  const results = calls.flatMap(({ code, result }) =>
    result === undefined ? [] : isPrinted(code) ? result : asRepr(result),
  );
  const script = [...(module ? [`from ${module} import *`] : []), ...lines].join('\n');
  return { command: `python3 -c ${quoted(script)}`, stdout: `${results.join('\n')}\n` };
}

/** People write `["a","b"]` for what Python shows as `['a', 'b']`. */
function asRepr(value: string): string {
  if (!/^["[({]/.test(value)) return Object.hasOwn(constants, value) ? `${constants[value]}` : value;
  return value.replace(
    /'(?:[^'\\]|\\.)*'|"([^"'\\]*)"|"(?:[^"\\]|\\.)*"|([,:])(?![ )])/g,
    (whole, text?: string, mark?: string) => (mark ? `${mark} ` : text === undefined ? whole : `'${text}'`),
  );
}
