import type { Api } from '../../../toolchains/api.js';

/** One place where code names something of a library. */
export interface Use {
  symbol: string;
  /** As the code spells it. */
  written: string;
  line: string;
}

const dottedName = /(?<![\w$.])[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*/g;
const construction =
  /(?<![\w$.])([\w$.]{1,80}) = (?:new )?([\w$.]{1,200})\(|\bwith ([\w.]{1,200})\(.{0,200}\) as (\w+)/g;
const quotedOrRemark = /(?<![\w])(['"])(?:(?!\1).){0,300}\1|(?:^|\s)(?:#|\/\/).*/g;
const isImport = /^\s*(?:from \S+ )?import |\brequire\(/;

function resolve(written: string, names: Map<string, string>): string | undefined {
  const [first = '', ...rest] = written.split('.');
  const symbol = names.get(first);
  return symbol && [symbol, ...rest].join('.');
}

/** Variables that hold an instance of a library's class, such as `parser` after `parser = ArgumentParser()`. */
function instancesIn(code: string, imported: Map<string, string>): Map<string, string> {
  const instances = new Map<string, string>();
  for (const [, variable, callee, opened, alias] of code.matchAll(construction)) {
    const made = resolve(callee ?? opened ?? '', imported);
    if (made && /\.[A-Z]\w*$/.test(made)) instances.set(variable ?? alias ?? '', made);
  }
  return instances;
}

/** The library names in `text`, by the imports of `code`. The code's own variables and functions are not among them. */
export function usesIn(text: string, code: string, api: Api): Use[] {
  const imported = api.bindings(code);
  const instances = instancesIn(code, imported);
  return text.split('\n').flatMap((line) => {
    // A line this long is data.
    if (line.length > 1000 || isImport.test(line)) return [];
    const bare = line.replace(quotedOrRemark, ' ');
    return [...bare.matchAll(dottedName)].flatMap(({ 0: written, index }) => {
      // A class knows its instances' methods, but not their fields.
      const dot = written.lastIndexOf('.');
      const owner = dot > 0 && bare[index + written.length] === '(' && instances.get(written.slice(0, dot));
      const symbol = owner ? owner + written.slice(dot) : resolve(written, imported);
      return symbol ? [{ symbol, written, line }] : [];
    });
  });
}

const unlikeEnglish =
  /lib$|tools$|.parse$|\d|_|^(?:bisect|heapq|textwrap|unicodedata|ipaddress|datetime|shlex|struct)$/;
const fileEnding = /\.(?:py|[cm]?js|ts|txt|csv|json|md|html|log|db|ini|toml|xml|ya?ml|zip|gz|bin|dat)$/;

/** Many modules are named like ordinary words, such as `time`, so the wording has to mark those as modules. */
export function namedIn(requirement: string, api: Api): string[] {
  return [...requirement.matchAll(/(?<![\w./-])(node:)?([a-z]\w*(?:[./][A-Za-z]\w*)*)/g)].flatMap((match) => {
    const { 0: whole, 1: prefix, 2: name = '', index } = match;
    if (!api.isStandard(name.split('.')[0] ?? '') || fileEnding.test(name)) return [];
    const before = requirement.slice(Math.max(0, index - 30), index);
    const after = requirement.slice(index + whole.length, index + whole.length + 40);
    const isMarked =
      /(?:\bmodules?|\bimport|library's|Python's|Node's) [`'"]?$|\b(?:[Uu]se|[Uu]sing|with) `$/.test(before) ||
      /^[`'"]?(?: (?:and|or) \S+)? (?:modules?|library|package)\b/.test(after);
    return prefix || isMarked || name.includes('.') || unlikeEnglish.test(name) ? [name] : [];
  });
}
