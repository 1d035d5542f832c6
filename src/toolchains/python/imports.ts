import type { Node } from 'web-tree-sitter';
import type { Files } from '../../core/snapshot.js';
import { ancestors, fieldText, lineOf, withTree } from '../syntax.js';
import { sourcesOf } from './paths.js';

export interface Import {
  path: string;
  line: number;
  /** As written, with its leading dots. */
  module: string;
  /** The first part of `module`; empty for a relative import. */
  top: string;
  /** What `from` takes, or `*`. */
  names: string[];
  /** The program carries on without it. */
  optional: boolean;
}

/** Inside a `try` that catches one of these errors and carries on. */
export function isCaught(node: Node, errors: RegExp): boolean {
  return ancestors(node).some(
    (block) =>
      block.type === 'block' &&
      block.parent?.type === 'try_statement' &&
      block.parent.namedChildren.some((clause) => {
        if (clause.type !== 'except_clause') return false;
        const head = clause.text.slice(0, clause.text.indexOf(':'));
        return errors.test(head) && !/\braise\b|\b(?:exit|quit)\(/.test(clause.text);
      }),
  );
}

function isOptional(node: Node): boolean {
  return (
    isCaught(node, /ImportError|ModuleNotFoundError|^except(?: Exception\b.*)?$/) ||
    ancestors(node).some((each) => each.type === 'block' && /TYPE_CHECKING$/.test(fieldText(each.parent, 'condition')))
  );
}

function importsIn(path: string, root: Node): Import[] {
  return root.descendantsOfType(['import_statement', 'import_from_statement']).flatMap((node) => {
    const named = node.childrenForFieldName('name').map((name) => fieldText(name, 'name') || name.text);
    const from = fieldText(node, 'module_name');
    const names = from ? (named.length > 0 ? named : ['*']) : [];
    const place = { path, line: lineOf(node), optional: isOptional(node), names };
    return (from ? [from] : named).map((module) => ({ ...place, module, top: module.split('.')[0] ?? '' }));
  });
}

export async function importsOf(files: Files): Promise<Import[]> {
  const found = sourcesOf(files).map(([path, text]) => withTree('python', text, (root) => importsIn(path, root)));
  return (await Promise.all(found)).flat();
}
