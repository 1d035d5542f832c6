import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Node } from 'web-tree-sitter';
import type { Files } from '../../core/snapshot.js';
import type { Problem } from '../language.js';
import { ancestors, fieldText, withTree } from '../syntax.js';
import { type Import, isCaught, isStandard, localModules, pyrightPath } from './imports.js';
import type { Diagnostic } from './pyright.js';

interface Context {
  imports: Import[];
  local: Set<string>;
  /** Every source, joined. */
  code: string;
  library: string;
}
type Fault = Pick<Problem, 'errorType' | 'message'>;

const stubs = (...parts: string[]): string => pyrightPath('dist/typeshed-fallback', ...parts);
let stubbed: Set<string> | undefined;

/** Pyright prefers its own stubs to a project's file of the same name, so it cannot judge such a module. */
function hasStubs(top: string): boolean {
  stubbed ??= new Set(
    readdirSync(stubs('stubs'))
      .flatMap((name) => readdirSync(stubs('stubs', name)))
      .map((name) => name.replace(/\.pyi$/, '')),
  );
  return isStandard(top) || stubbed.has(top);
}

/** Pyright sees all of this module: it is the project's own or a standard one, and not both. */
function isVisible(module: string, { local }: Context): boolean {
  const top = module.split('.')[0] ?? '';
  return top === '' || (local.has(top) ? !hasStubs(top) : isStandard(top));
}

/** The stubs leave out what is undocumented, such as `turtle.TK`, so the module's own source has the last word. */
function isUndocumented(module: string, name: string, { library }: Context): boolean {
  const stem = join(library, ...module.split('.'));
  const source = module.startsWith('.') ? undefined : [`${stem}.py`, join(stem, '__init__.py')].find(existsSync);
  const binding = new RegExp(
    `^(?:(?:def|class) ${name}\\b|${name} =|(?:from \\S+ )?import (?:.*(?:,| as) )?${name}(?:,|$))`,
    'm',
  );
  return source !== undefined && binding.test(readFileSync(source, 'utf8'));
}

function undefinedName(name: string, path: string, node: Node, context: Context): Fault | null {
  const mayComeFromStar = context.imports.some(
    (each) =>
      each.names.includes('*') &&
      !isVisible(each.module, context) &&
      (each.path === path || context.imports.some((own) => own.path === path && own.names.includes('*'))),
  );
  const madeAtRunTime =
    /\bglobals\(\)(?:\.update\(|\[[^\]\n]{1,80}\] ?=[^=])|\bbuiltins\.\w+ ?=[^=]|\bgettext\.install\(/.test(
      context.code,
    );
  if (mayComeFromStar || madeAtRunTime || isCaught(node, /NameError/)) return null;
  return { errorType: 'NameError', message: `name '${name}' is not defined` };
}

function missingMember(module: string, name: string, node: Node, context: Context): Fault | null {
  if (!isVisible(module, context) || name.startsWith('_') || isCaught(node, /AttributeError/)) return null;
  if (isUndocumented(module, name, context)) return null;
  const { code, imports, local } = context;
  if (
    [`.${name} =`, `.${name}=`, `"${name}"`, `'${name}'`].some(
      (use) => code.includes(use) && (use.startsWith('.') || /\b(?:has|set)attr\(/.test(code)),
    )
  )
    return null;
  const folder = stubs('stdlib', ...module.split('.'), name);
  if (local.has(`${module}.${name}`) || existsSync(`${folder}.pyi`) || existsSync(folder)) {
    // Any other import may have loaded a submodule, except Tk's, which only its own dialogs load.
    const loaded = imports.some(
      (each) =>
        [each.module, ...each.names].some((part) => part.endsWith(name) || /dialog$|^turtle$/.test(part)) ||
        (each.top !== '' && !isVisible(each.module, context)),
    );
    if (module !== 'tkinter' || loaded) return null;
    return {
      errorType: 'AttributeError',
      message: `module 'tkinter' has no attribute '${name}': import tkinter.${name} first`,
    };
  }
  return { errorType: 'AttributeError', message: `module '${module}' has no attribute '${name}'` };
}

function faultOf({ message, path }: Diagnostic, node: Node, context: Context): Fault | null {
  const [, name = '', rest = ''] = /^(?:Import )?"([^"]+)" (.*)/.exec(message) ?? [];
  if (rest === 'is not defined') return undefinedName(name, path, node, context);
  if (rest === 'is unbound' && !isCaught(node, /NameError|UnboundLocalError/)) {
    const inFunction = ancestors(node).some((each) => each.type === 'function_definition');
    return {
      errorType: inFunction ? 'UnboundLocalError' : 'NameError',
      message: `'${name}' is used before it has a value`,
    };
  }
  const owner = /^is not a known attribute of module "([^"]+)"/.exec(rest)?.[1];
  if (owner) return missingMember(owner, name, node, context);
  const statement = ancestors(node).find((each) => each.type.startsWith('import_') && each.type.endsWith('_statement'));
  const from = fieldText(statement, 'module_name') || name;
  const source = context.imports.find((each) => each.path === path && each.module === from && !each.optional);
  if (!source || !isVisible(from, context)) return null;
  if (
    rest === 'is unknown import symbol' &&
    !(isStandard(source.top) && (name.startsWith('_') || isUndocumented(from, name, context)))
  ) {
    return { errorType: 'ImportError', message: `cannot import name '${name}' from '${from}'` };
  }
  if (
    rest === 'could not be resolved' &&
    isStandard(source.top) &&
    existsSync(stubs('stdlib', source.top)) !== existsSync(stubs('stdlib', `${source.top}.pyi`))
  ) {
    return { errorType: 'ModuleNotFoundError', message: `No module named '${name}'` };
  }
  return null;
}

/** Keeps the diagnostics that are sure to raise when their line runs, in the interpreter's words. */
export async function definiteProblems(
  diagnostics: Diagnostic[],
  files: Files,
  imports: Import[],
  library: string,
): Promise<Problem[]> {
  const context = { imports, library, local: localModules(files), code: [...files.values()].join('\n') };
  const problems: Problem[] = [];
  for (const [path, text] of files) {
    const own = diagnostics.filter((each) => each.path === path && each.code !== undefined);
    if (own.length === 0) continue;
    await withTree('python', text, (root) => {
      for (const diagnostic of own.slice(0, 200)) {
        const { line, character } = diagnostic.range.start;
        const node = root.descendantForPosition({ row: line, column: character }) ?? root;
        const fault = faultOf(diagnostic, node, context);
        if (fault) problems.push({ path, line: line + 1, ...fault });
      }
    });
  }
  return problems;
}
