import type { Node } from 'web-tree-sitter';
import { withoutComments, withTree } from '../syntax.js';
import { grammarOf } from './paths.js';

const slice = (node: Node, from: number, to: number): string =>
  node.text.slice(from - node.startIndex, to - node.startIndex);

const handles = /^(?:id|name|role|type|htmlFor|placeholder|title|alt|aria-label|data-testid)=["']/;

/** What a test can find a component's elements by. */
function labelsIn(body: Node): string[] {
  return body
    .descendantsOfType(['jsx_text', 'jsx_attribute'])
    .filter(({ type, text }) => (type === 'jsx_text' ? /\p{L}/u : handles).test(text))
    .map(({ text }) => text.trim().replace(/\s+/g, ' ').slice(0, 80));
}

/** The node's text with each function's body, and each long table, left out. */
function withoutBodies(node: Node): string {
  let text = '';
  let at = node.startIndex;
  for (const inner of node.descendantsOfType(['statement_block', 'array', 'template_string'])) {
    if (inner.startIndex < at || (inner.type !== 'statement_block' && inner.text.length <= 120)) continue;
    const fields =
      inner.parent?.childForFieldName('name')?.text === 'constructor'
        ? new Set(inner.text.match(/\bthis\.\w+(?= =[^=])/g))
        : [];
    const labels = [...new Set(labelsIn(inner))].join(' | ');
    const kept = [...fields].map((field) => `${field}; `).join('') + (labels && `/* shows: ${labels} */ `);
    text += `${slice(node, at, inner.startIndex)}${inner.text[0]} ${kept}... ${inner.text.at(-1)}`;
    at = inner.endIndex;
  }
  return text + slice(node, at, node.endIndex);
}

function isInterface({ type, text }: Node): boolean {
  return /^(?:import|export)_|_declaration$/.test(type) || /^(?:module\.)?exports\b|^window\.\w+ =/.test(text);
}

export function outline(path: string, text: string): Promise<string> {
  return withTree(grammarOf(path), text, (root) =>
    withoutComments(root).filter(isInterface).map(withoutBodies).join('\n'),
  );
}
