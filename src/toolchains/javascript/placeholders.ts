import type { Node } from 'web-tree-sitter';
import type { Problem } from '../language.js';
import {
  type ClassInfo,
  type Stub,
  saysCodeIsMissing,
  saysDeliberate,
  saysUnfinished,
  unfinishedIn,
} from '../placeholders.js';
import { placeholder } from '../problems.js';
import { fieldText, lineOf, withoutComments, withTree } from '../syntax.js';
import { grammarOf, isTest } from './paths.js';

const functions = ['function_declaration', 'function_expression', 'arrow_function', 'method_definition'];

const remarksOf = (block: Node): string =>
  block.namedChildren.flatMap((child) => (child.type === 'comment' ? [child.text] : [])).join('\n');

function classInfo(node: Node): ClassInfo {
  const heritage = node.namedChildren.find((child) => child.type === 'class_heritage')?.text ?? '';
  return {
    name: fieldText(node, 'name'),
    bases: (heritage.match(/\b[A-Z]\w*/g) ?? []).slice(0, 20),
    methods: withoutComments(node.childForFieldName('body')).map((member) => fieldText(member, 'name')),
  };
}

function stubOf(path: string, node: Node): Stub[] {
  const body = node.childForFieldName('body');
  if (body?.type !== 'statement_block') return [];
  const code = withoutComments(body);
  const only = code.length === 1 ? (code[0]?.text ?? '') : '';
  const remarks = remarksOf(body);
  const raises = /^throw\b.{0,200}(?:not (?:yet )?implemented|NotImplemented|unimplemented|\bTODO\b)/is.test(only);
  const returnsNothing =
    /^return(?: (?:null|undefined|true|false|0|''|""|\[\]|\{\}))?;?$/.test(only) && saysUnfinished(remarks);
  if (code.length > 0 && !raises && !returnsNothing) return [];
  const holder = node.parent;
  const owner = holder?.type === 'class_body' && holder.parent ? classInfo(holder.parent) : null;
  const isConstant = holder?.type === 'variable_declarator' && holder.parent?.firstChild?.type === 'const';
  const name = fieldText(node, 'name') || (isConstant ? fieldText(holder, 'name') : '');
  const isCallback = !owner && !isConstant && node.type !== 'function_declaration';
  const deliberate =
    (!raises && (isCallback || /^constructor$|no_?op|nothing|ignore/i.test(name))) || saysDeliberate(remarks);
  return [
    {
      path,
      line: lineOf(node),
      name: name || 'This function',
      owner,
      raises,
      unfinished: saysUnfinished(remarks),
      deliberate,
    },
  ];
}

/** A comment such as "logic goes here" with no code after it, outside the functions that are reported whole. */
function promises(path: string, root: Node): Problem[] {
  return root.descendantsOfType('comment').flatMap((comment) => {
    const block = comment.parent;
    const owner = block?.parent?.type ?? '';
    const code = withoutComments(block);
    const isEmpty = block?.type === 'statement_block' && code.length === 0;
    if (owner === 'catch_clause' || (isEmpty && functions.includes(owner))) return [];
    if (!(isEmpty ? saysUnfinished : saysCodeIsMissing)(comment.text)) return [];
    if (code.some((node) => node.endPosition.row >= comment.startPosition.row)) return [];
    return [placeholder(path, lineOf(comment), `A comment stands in place of code: ${comment.text.slice(0, 100)}`)];
  });
}

export async function placeholders(sources: [string, string][]): Promise<Problem[]> {
  const read = sources
    .filter(([path]) => !isTest(path))
    .map(([path, text]) =>
      withTree(grammarOf(path), text, (root) => ({
        classes: root.descendantsOfType(['class_declaration', 'abstract_class_declaration']).map(classInfo),
        stubs: root.descendantsOfType(functions).flatMap((node) => stubOf(path, node)),
        problems: promises(path, root),
      })),
    );
  return unfinishedIn(await Promise.all(read), 'only throws "not implemented"');
}
