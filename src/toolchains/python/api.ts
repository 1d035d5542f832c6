import type { Api } from '../api.js';
import { runApiScript } from '../api-script.js';
import { apiScript } from './api-script.js';
import { isStandard, ownFileNames } from './modules.js';

// Patterns and not a parser, because the code may be a reply with prose around it, or may not parse.
const importLine = /^[ \t]*(?:from ([\w.]+) )?import (\([^()]{0,2000}\)|[^\n#;]+)/gm;

function bindings(code: string): Map<string, string> {
  const bound = new Map<string, string>();
  for (const [, from, list = ''] of code.matchAll(importLine)) {
    for (const item of list.replace(/#.*|[()]/g, '').split(',')) {
      const [, name, alias] = /^([\w.]+)(?:\s+as\s+(\w+))?$/.exec(item.trim()) ?? [];
      if (!name) continue;
      const symbol = from ? `${from}.${name}` : name;
      const [top = ''] = symbol.split('.');
      if (top === '' || top === '__future__' || ownFileNames.has(top)) continue;
      if (from || alias) bound.set(alias ?? name, symbol);
      else bound.set(top, top).set(name, name);
    }
  }
  return bound;
}

const accusations = [
  /(?:module|type object) '(?<owner>[\w.]+)' has no attribute '(?<member>\w+)'/g,
  /'(?<owner>\w+\.[\w.]+|str|bytes|int|float|list|tuple|dict|set)' object has no attribute '(?<member>\w+)'/g,
  /cannot import name '(?<member>\w+)' from '(?<owner>[\w.]+)'/g,
  /"(?<member>\w+)" is not a known attribute of module "(?<owner>[\w.]+)"/g,
];

function blamed(failure: string): string[] {
  return accusations
    .flatMap((pattern) => [...failure.matchAll(pattern)])
    .map(({ groups }) => `${groups?.owner}.${groups?.member}`)
    .filter((symbol) => !ownFileNames.has(symbol.split('.')[0] ?? ''));
}

export const pythonApi: Api = {
  bindings,
  blamed,
  isStandard,
  everyday: ['sys', 'os', 'typing'],
  read: (box, symbols) => runApiScript(box, ['python3', '-c', apiScript], symbols),
};
