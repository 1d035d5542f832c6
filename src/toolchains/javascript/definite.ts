import { isBuiltin } from 'node:module';
import type { Node } from 'web-tree-sitter';
import type { Problem } from '../language.js';
import { ancestors, withTree } from '../syntax.js';
import { grammarOf, isTypeScript } from './paths.js';
import type { Diagnostic } from './tsc.js';

/** The compiler's codes for what goes wrong at run time too. All others are matters of typing. */
const codes = {
  undefinedName: [2304, 2552, 2570, 2584, 2582, 2593, 2662, 2663, 18004],
  usedEarly: [2448, 2449],
  missingExport: [1192, 2305, 2459, 2460, 2613, 2614, 2724],
  missingMember: [2339, 2551],
  assignedConstant: [2588],
  syntax: [
    1002, 1003, 1005, 1010, 1011, 1068, 1104, 1105, 1109, 1110, 1124, 1127, 1128, 1131, 1134, 1135, 1136, 1137, 1138,
    1144, 1146, 1155, 1160, 1161, 1308, 1434, 1435, 1472, 2451, 17002, 17008,
  ],
};

interface Scope {
  /** Whether something that the compiler cannot see may define this global. */
  mayExist(name: string): boolean;
  /** Files in which assigning to an undeclared name throws. */
  strict: Set<string>;
}

function namesIn(code: string, pattern: RegExp): Set<string> {
  return new Set([...code.matchAll(pattern)].map((match) => match.slice(1).find(Boolean) ?? ''));
}

function isStandardOwner(message: string): boolean {
  const [, module, global] =
    /on type '(?:typeof import\("([^"]+)"\)|(Math|JSON|Console|PlatformPath)')/.exec(message) ?? [];
  return global !== undefined || (module !== undefined && isBuiltin(module));
}

export async function definiteProblems(
  diagnostics: Diagnostic[],
  sources: [string, string][],
  scope: Scope,
): Promise<Problem[]> {
  const code = sources.map(([, text]) => text).join('\n');
  const tested = namesIn(code, /\btypeof \(?([\w$]+)|\b(?:window|global|globalThis|self)\.([\w$]+) ?=[^=]/g);
  // A wrapper that is handed the global object calls it what it likes.
  const isWrapped = /\}\s*\)?(?:\.call)?\(\s*(?:typeof |(?:this|window|self|globalThis)\s*[,)|])/.test(code);
  const published = namesIn(isWrapped ? code : '', /(?<!\bthis)(?:\.([\w$]+)|\[["']([\w$]+)["']\]) ?=[^=]/g);
  const assigned = namesIn(code, /(?<![\w$.])([\w$]+)(?: ?=[^=>]| (?:in|of) )/g);
  const patched = namesIn(code, /\.([\w$]+)(?: ?=[^=]| ?(?:\?|\|\||&&))/g);
  const exportsAtRunTime = /Object\.assign\((?:module\.)?exports|exports\[/.test(code);

  const faultOf = ({ code: id, message, path }: Diagnostic, node: Node): [string, string] | null => {
    const name = node.text;
    if (codes.syntax.includes(id)) return isTypeScript(path) || path.endsWith('.jsx') ? ['SyntaxError', message] : null;
    if (node.type === 'comment') return null;
    if (codes.undefinedName.includes(id)) {
      const isGlobal = tested.has(name) || published.has(name) || scope.mayExist(name);
      const exists = isGlobal || (assigned.has(name) && !scope.strict.has(path));
      return exists ? null : ['ReferenceError', `${name} is not defined`];
    }
    if (codes.usedEarly.includes(id)) return ['ReferenceError', `Cannot access '${name}' before initialization`];
    if (codes.assignedConstant.includes(id)) return ['TypeError', `Assignment to constant variable '${name}'`];
    if (codes.missingExport.includes(id)) {
      const isCommonDefault = (id === 1192 || id === 2613) && /\bmodule\.exports\b/.test(code);
      return exportsAtRunTime || isCommonDefault ? null : ['ImportError', message];
    }
    const isTried = patched.has(name) || ancestors(node).some(({ type }) => type === 'unary_expression');
    return codes.missingMember.includes(id) && isStandardOwner(message) && !isTried ? ['TypeError', message] : null;
  };

  const problems: Problem[] = [];
  for (const [path, text] of sources) {
    const own = diagnostics.filter((each) => each.path === path);
    if (own.length === 0) continue;
    await withTree(grammarOf(path), text, (root) => {
      for (const each of own) {
        const row = each.line - 1;
        const node = root.descendantForPosition({ row, column: each.column - 1 }, { row, column: each.column }) ?? root;
        const fault = faultOf(each, node);
        if (fault) problems.push({ path, line: each.line, errorType: fault[0], message: fault[1] });
      }
    });
  }
  return problems;
}
