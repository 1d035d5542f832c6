import type { Node } from 'web-tree-sitter';
import type { Files } from '../../core/snapshot.js';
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
import { isTest, sourcesOf } from './paths.js';

const isDocstring = (node: Node): boolean =>
  node.type === 'expression_statement' && node.firstNamedChild?.type === 'string';
const isFiller = (node: Node): boolean => node.type === 'pass_statement' || node.text === '...' || isDocstring(node);
const declaresOnly = /\b(?:abstract\w*|overload|override|singledispatch\w*|group|callback)\b/;

function decorated(node: Node): Node {
  return node.parent?.type === 'decorated_definition' ? node.parent : node;
}

/** The comments and the docstring of the construct that owns this block. */
function remarksOf(block: Node): string {
  const outside = block.parent?.children.filter((child) => child.type === 'comment') ?? [];
  const inside = block.namedChildren.filter((child) => child.type === 'comment' || isDocstring(child));
  return [...outside, ...inside].map((node) => node.text).join('\n');
}

function classInfo(node: Node): ClassInfo {
  const members = withoutComments(node.childForFieldName('body'));
  return {
    name: fieldText(node, 'name'),
    bases: withoutComments(node.childForFieldName('superclasses'))
      .filter((base) => base.type !== 'keyword_argument')
      .map((base) => base.text.split('[')[0]?.split('.').at(-1) ?? '')
      .filter((base) => !['object', 'ABC', 'Generic'].includes(base)),
    methods: members.map((member) => fieldText(member.childForFieldName('definition') ?? member, 'name')),
  };
}

function stubOf(path: string, node: Node): Stub[] {
  const body = node.childForFieldName('body');
  if (!body) return [];
  const code = withoutComments(body).filter((statement) => !isFiller(statement));
  const only = code.length === 1 ? (code[0]?.text ?? '') : '';
  const raises = /^raise\s+NotImplemented(?:Error)?\b/.test(only);
  const remarks = remarksOf(body);
  const returnsNothing = /^return(?: (?:None|True|False|0|""|''|\[\]|\{\}))?$/.test(only) && saysUnfinished(remarks);
  if (code.length > 0 && !raises && !returnsNothing) return [];
  const whole = decorated(node);
  if (whole.namedChildren.some((each) => each.type === 'decorator' && declaresOnly.test(each.text.split('(')[0] ?? '')))
    return [];
  const holder = whole.parent?.parent;
  const owner = holder?.type === 'class_definition' ? classInfo(holder) : null;
  if (owner?.bases.includes('Protocol')) return [];
  const name = fieldText(node, 'name');
  const refuses = raises && /\b(?:not support|unsupported|read-?only|subclass)/i.test(only);
  const isHook = /^__(?:init|del|exit|aexit|post_init)__$|^_*no_?op$|^_*do_nothing$/.test(name) && !raises;
  const deliberate = refuses || isHook || saysDeliberate(remarks);
  return [{ path, line: lineOf(node), name, owner, raises, unfinished: saysUnfinished(remarks), deliberate }];
}

/** Branches, loops and classes that hold only a comment promising code. */
function emptyBlocks(path: string, root: Node): Problem[] {
  return root.descendantsOfType('block').flatMap((block) => {
    const parent = block.parent;
    if (!parent || ['function_definition', 'except_clause'].includes(parent.type)) return [];
    if (!withoutComments(block).every(isFiller) || !saysUnfinished(remarksOf(block))) return [];
    if (parent.type === 'class_definition' && /Error|Exception/.test(fieldText(parent, 'superclasses'))) return [];
    return [placeholder(path, lineOf(parent), 'This block has a comment in place of its code.')];
  });
}

/** A comment such as "logic goes here" with no code after it in its block. */
function promises(path: string, root: Node): Problem[] {
  return root.descendantsOfType('comment').flatMap((comment) => {
    if (!saysCodeIsMissing(comment.text) || comment.previousSibling?.endPosition.row === comment.startPosition.row)
      return [];
    const siblings = withoutComments(comment.parent);
    if (siblings.every(isFiller) && comment.parent?.type !== 'module') return [];
    if (siblings.some((node) => node.startIndex > comment.startIndex && !isFiller(node))) return [];
    return [placeholder(path, lineOf(comment), `A comment stands in place of code: ${comment.text.slice(0, 100)}`)];
  });
}

/** Names that are handed to a call as a value, as a callback is. */
function passedNames(root: Node): string[] {
  return root
    .descendantsOfType('argument_list')
    .filter((list) => /\b(?:signal|createTrackbar|onerror|set_\w+_handler)$/.test(fieldText(list.parent, 'function')))
    .flatMap((list) => list.namedChildren.map((argument) => argument.text.split(/[.=]/).at(-1) ?? ''))
    .concat(
      root.descendantsOfType(['default_parameter', 'typed_default_parameter']).map((each) => fieldText(each, 'value')),
    );
}

export async function placeholders(files: Files): Promise<Problem[]> {
  const read = sourcesOf(files)
    .filter(([path]) => !isTest(path))
    .map(([path, text]) =>
      withTree('python', text, (root) => ({
        classes: root.descendantsOfType('class_definition').map(classInfo),
        stubs: root.descendantsOfType('function_definition').flatMap((node) => stubOf(path, node)),
        callbacks: passedNames(root),
        problems: [...emptyBlocks(path, root), ...promises(path, root)],
      })),
    );
  const found = await Promise.all(read);
  const callbacks = new Set(found.flatMap((each) => each.callbacks));
  for (const stub of found.flatMap(({ stubs }) => stubs)) stub.deliberate ||= callbacks.has(stub.name) && !stub.raises;
  return unfinishedIn(found, 'only raises NotImplementedError');
}
