import type { CaseStep } from '../../core/evidence.js';
import { isJson } from '../../core/text.js';
import type { ShownCall } from '../language.js';

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Values are compared as JSON, so a result that cannot be written so gives no step. */
export function callStep(calls: ShownCall[], path: string | undefined): CaseStep | null {
  const results = calls.flatMap(({ result }) => (result === undefined ? [] : asJson(result)));
  if (!results.every(isJson)) return null;
  const lines = calls.map(({ code, result }) => {
    const value = /^console\.log\((.*)\);?$/.exec(code)?.[1] ?? code.replace(/;$/, '');
    return result === undefined ? code : `console.log(JSON.stringify(await ${value}));`;
  });
  const opening = [
    'const require = (await import("node:module")).createRequire(process.cwd() + "/");',
    ...(path
      ? [
          `const exported = await import(${JSON.stringify(`./${path}`)});`,
          'Object.assign(globalThis, exported.default, exported);',
          'if (exported.default?.name) globalThis[exported.default.name] = exported.default;',
        ]
      : []),
  ];
  const isTyped = /\.[cm]?tsx?$/.test(path ?? '') || calls.some(({ code }) => /\.[cm]?tsx?['"]/.test(code));
  return {
    command: `${isTyped ? 'npx tsx' : 'node'} --input-type=module -e ${quoted([...opening, ...lines].join('\n'))}`,
    stdout: results.map((result) => `${JSON.stringify(JSON.parse(result))}\n`).join(''),
  };
}

function asJson(value: string): string {
  // Bare text, such as `/a/b` or `1.2.3`, can only be a string.
  if (!isJson(value) && !/^(?:['"`[{]|undefined$|NaN$|-?Infinity$|[A-Z]\w* ?[({])/.test(value))
    return JSON.stringify(value);
  return value.replace(/"(?:[^"\\]|\\.)*"|'([^'\\]*)'|([A-Za-z_]\w*)(?=:)/g, (whole, text?: string, key?: string) =>
    (text ?? key) === undefined ? whole : JSON.stringify(text ?? key),
  );
}
