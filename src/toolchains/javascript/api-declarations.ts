import type { Node } from 'web-tree-sitter';
import type { ApiItem } from '../api.js';
import { ancestors, fieldText, withTree } from '../syntax.js';

export interface Declaration extends ApiItem {
  /** The class, interface or namespace that holds it; empty at a module's top. */
  owner: string;
}

const owners = ['class_declaration', 'abstract_class_declaration', 'interface_declaration', 'internal_module'];
const declared = ['function_signature', 'method_signature', 'property_signature', 'class_declaration'];

/** The comment's prose, without its examples and tags. */
function docOf(node: Node): string {
  let outer = node;
  while (outer.parent && ['export_statement', 'ambient_declaration'].includes(outer.parent.type)) outer = outer.parent;
  const comment = outer.previousNamedSibling;
  if (comment?.type !== 'comment' || !comment.text.startsWith('/**')) return '';
  const [prose = ''] = comment.text
    .slice(3, -2)
    .replace(/^[ \t]*\* ?/gm, '')
    .split(/^@/m);
  return prose
    .replace(/```[^`]*```/g, '')
    .replace(/\{@link ([^{}]*)\}|\[([^[\]]*)\]\([^()]*\)/g, '$1$2')
    .trim();
}

function signatureOf(node: Node): string {
  const build = node.type === 'class_declaration' && node.childForFieldName('body')?.namedChildren;
  const callable = build ? build.find((member) => fieldText(member, 'name') === 'constructor') : node;
  const text = fieldText(callable, 'parameters') + (fieldText(callable, 'return_type') || fieldText(callable, 'type'));
  return text
    .replace(/\/\*[^*]*\*+(?:[^/*][^*]*\*+)*\//g, '')
    .replace(/\s+/g, ' ')
    .replace(/(?<=\() |,? (?=\))/g, '');
}

/** Everything callable in a declaration file, in order, so that the first overload of a name comes first. */
export function readDeclarations(text: string): Promise<Declaration[]> {
  return withTree('typescript', text, (root) =>
    root.descendantsOfType(declared).map((node) => ({
      name: fieldText(node, 'name'),
      owner: fieldText(
        ancestors(node).find(({ type }) => owners.includes(type)),
        'name',
      ),
      signature: signatureOf(node),
      doc: docOf(node),
    })),
  );
}
