import type { Node } from 'web-tree-sitter';
import { ancestors, fieldText } from '../syntax.js';

function titleOf(node: Node, callee: RegExp): string[] {
  const title = node.childForFieldName('arguments')?.firstNamedChild;
  return callee.test(fieldText(node, 'function')) && title?.type === 'string'
    ? [title.text.slice(1, -1).replace(/\\(.)/g, '$1')]
    : [];
}

/** The tests whose titles are written out, each named as the reporter names it. */
export function testCalls(root: Node): { name: string; calleeEnd: number }[] {
  return root.descendantsOfType('call_expression').flatMap((node) =>
    titleOf(node, /^(?:test|it)$/).map((title) => {
      const groups = ancestors(node).flatMap((each) => titleOf(each, /^(?:describe|suite|test)$/));
      const calleeEnd = node.startIndex + fieldText(node, 'function').length;
      return { name: [...groups.reverse(), title].join(' > '), calleeEnd };
    }),
  );
}
