import { readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import type { Node } from 'web-tree-sitter';
import type { Box } from '../../sandbox/sandbox.js';
import { type Api, type ApiAnswer, type ApiItem, runApiScript } from '../api.js';
import { ancestors, fieldText, withTree } from '../syntax.js';
import { apiScript } from './api-script.js';

const globals = { Buffer: 'buffer.Buffer', URL: 'url.URL', URLSearchParams: 'url.URLSearchParams', process: 'process' };

// Patterns and not a parser, because the code may be a reply with prose around it, or may not parse.
const importForms = [
  /\bimport (?!type )(?<names>[^'"();]{1,500}) from ['"](?:node:)?(?<module>[\w@][\w@./-]*)['"]/g,
  /\b(?:const|let|var) (?<names>[^=;]{1,500})= ?(?:require|await import)\(['"](?:node:)?(?<module>[\w@][\w@./-]*)['"]\)(?<member>\.\w+(?![\w(]))?/g,
];

function bindings(code: string): Map<string, string> {
  const bound = new Map(Object.entries(globals).filter(([name]) => new RegExp(`\\b${name}[.(]`).test(code)));
  for (const { groups } of importForms.flatMap((form) => [...code.matchAll(form)])) {
    const module = `${groups?.module}${groups?.member ?? ''}`.replace(/^(fs|dns|readline)\.promises$/, '$1/promises');
    const [whole = '', picked = ''] = (groups?.names ?? '').split(/[{}]/);
    const name = whole.match(/[\w$]+/g)?.at(-1);
    if (name) bound.set(name, module);
    for (const item of picked.split(',')) {
      const [, member, alias] = /^([\w$]+)(?:(?: as |: ?)([\w$]+))?$/.exec(item.trim()) ?? [];
      if (member) bound.set(alias ?? member, `${module}.${member}`);
    }
  }
  return bound;
}

function blamed(failure: string): string[] {
  const lacking = /module '(?:node:)?([\w@][\w@./-]*)' does not provide an export named '(\w+)'/g;
  return [...failure.matchAll(lacking)].map(([, module, member]) => `${module}.${member}`);
}

async function nodeTypes(module: string): Promise<string> {
  const { packageDir } = await import('./tsc.js');
  const files = module === 'buffer' ? ['buffer.buffer', 'buffer'] : [module];
  const texts = files.map((file) => readFile(join(packageDir('@types/node'), `${file}.d.ts`), 'utf8').catch(() => ''));
  return (await Promise.all(texts)).join('\n');
}

/** A module's members may be declared at its top or, as those of `path` are, on an interface. */
function withDeclaration(item: ApiItem, symbol: string, module: string, declarations: Declaration[]): ApiItem {
  const [name, owner = ''] = symbol
    .slice(module.length + 1)
    .split('.')
    .reverse();
  const named = declarations.filter((each) => each.name === name);
  const exact = named.filter((each) => each.owner === owner || each.owner === `${owner}Constructor`);
  const overloads = exact.length > 0 || owner !== '' ? exact : named.filter((each) => each.owner === named[0]?.owner);
  // The first overload has the fullest comment, and the last takes the most kinds of argument.
  const [first, last] = [overloads[0], overloads.at(-1)];
  return first && last ? { name: item.name, signature: last.signature, doc: first.doc } : item;
}

/** The running module says what exists, and its declarations say how it is called. */
async function read(box: Box, symbols: string[]): Promise<ApiAnswer[]> {
  type Loaded = ApiAnswer & { module: string; types: string | null };
  const parsed = new Map<string, Declaration[]>();
  const answers: ApiAnswer[] = [];
  for (const loaded of await runApiScript<Loaded>(box, ['node', '-e', apiScript], symbols)) {
    const { module, types, found, missing, members } = loaded;
    const declarations = parsed.get(module) ?? (await readDeclarations(types ?? (await nodeTypes(module))));
    parsed.set(module, declarations);
    answers.push({
      found: withDeclaration(found, found.name, module, declarations),
      missing,
      members: members.map((member) => withDeclaration(member, `${found.name}.${member.name}`, module, declarations)),
    });
  }
  return answers;
}

export const javascriptApi: Api = {
  bindings,
  blamed,
  isStandard: isBuiltin,
  everyday: ['process', 'fs', 'path'],
  read,
};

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
