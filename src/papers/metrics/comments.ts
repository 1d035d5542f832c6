import type { Node } from 'web-tree-sitter';
import { plainText } from '../../core/text.js';
import type { Grammar } from '../../toolchains/grammar.js';
import { extensionOf } from '../../toolchains/paths.js';
import { withTree } from '../../toolchains/syntax.js';

const grammars: [RegExp, Grammar][] = [
  [/^pyw?$/, 'python'],
  [/^(?:[cm]?js|jsx)$/, 'javascript'],
  [/^[cm]?ts$/, 'typescript'],
  [/^tsx$/, 'tsx'],
];
/** Without a parser, only what is surely a comment: HTML's, and any that begins its line. */
const plainComment = /<!--[\s\S]*?(?:-->|$(?![\s\S]))|^[ \t]*(?:\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|(?:\/\/|# |-- ).*)/gm;

/** The code without its comments, docstrings and empty lines. */
export async function stripComments(path: string, source: string): Promise<string> {
  const text = plainText(source);
  const grammar = grammars.find(([extension]) => extension.test(extensionOf(path)))?.[1];
  const code = grammar
    ? await withTree(grammar, text, (root) => cut(text, root.descendantsOfType(['comment', 'expression_statement'])))
    : text.replace(plainComment, '');
  return code
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n');
}

function cut(text: string, nodes: Node[]): string {
  const isRemark = (node: Node): boolean =>
    node.type === 'comment' || (node.namedChildCount === 1 && node.firstNamedChild?.type === 'string');
  let kept = '';
  let from = 0;
  for (const node of nodes.filter(isRemark)) {
    kept += text.slice(from, Math.max(from, node.startIndex));
    from = Math.max(from, node.endIndex);
  }
  return kept + text.slice(from);
}
