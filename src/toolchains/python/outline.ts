import type { Node } from 'web-tree-sitter';
import { brief } from '../printed.js';
import { fieldText, withoutComments, withTree } from '../syntax.js';

function docstring(body: Node | null, indent: string): string[] {
  const first = withoutComments(body)[0]?.firstNamedChild;
  const content = first?.type === 'string' ? first.descendantsOfType('string_content')[0]?.text : undefined;
  return content?.trim() ? [`${indent}"""${brief(content.trim().split('\n')[0] ?? '', 120)}"""`] : [];
}

function assignment(node: Node): string {
  if (node.text.length <= 120 && !node.text.includes('\n')) return node.text;
  const type = fieldText(node, 'type');
  return `${fieldText(node, 'left')}${type && `: ${type}`} = ...`;
}

function definition(node: Node, indent: string): string[] {
  const body = node.childForFieldName('body');
  const colon = node.children.find((child) => child.type === ':');
  const head = indent + node.text.slice(0, (colon?.endIndex ?? node.endIndex) - node.startIndex);
  const inner = `${indent}    `;
  const lines = docstring(body, inner);
  if (node.type === 'class_definition') lines.push(...members(body, inner));
  else if (fieldText(node, 'name') === '__init__') {
    // The attributes that a constructor sets are part of what other files use.
    const targets = body?.descendantsOfType('assignment').map((each) => fieldText(each, 'left')) ?? [];
    lines.push(
      ...new Set(targets.filter((left) => /^self\.[a-z]\w*$/i.test(left)).map((left) => `${inner}${left} = ...`)),
    );
  }
  return lines.length > 0 ? [head, ...lines] : [`${head} ...`];
}

function members(block: Node | null, indent: string): string[] {
  return withoutComments(block).flatMap((node) => {
    if (/import_|^decorator$|^type_alias/.test(node.type)) return [indent + node.text];
    if (node.type === 'decorated_definition') return members(node, indent);
    if (node.type.endsWith('_definition')) return definition(node, indent);
    return node.firstNamedChild?.type === 'assignment' ? [indent + assignment(node.firstNamedChild)] : [];
  });
}

export function outline(text: string): Promise<string> {
  return withTree('python', text, (root) => [...docstring(root, ''), ...members(root, '')].join('\n'));
}
