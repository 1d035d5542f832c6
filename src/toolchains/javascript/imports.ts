import { isBuiltin } from 'node:module';
import validateName from 'validate-npm-package-name';
import type { Node } from 'web-tree-sitter';
import type { Files } from '../../core/snapshot.js';
import { requestedIn } from '../requested.js';
import { ancestors, fieldText, lineOf, withTree } from '../syntax.js';
import { grammarOf, sourcesOf } from './paths.js';

export interface Import {
  specifier: string;
  line: number;
  by: 'import' | 'require';
  /** Inside a `try`, or for types only. */
  optional: boolean;
}

export interface Module {
  path: string;
  imports: Import[];
  /** What its syntax shows it to be, if anything. */
  style: 'module' | 'commonjs' | null;
}

function importOf(node: Node): Import[] {
  const callee = fieldText(node, 'function');
  const isCall = callee === 'require' || callee === 'import';
  const source = isCall ? node.childForFieldName('arguments')?.firstNamedChild : node.childForFieldName('source');
  if (source?.type !== 'string') return [];
  const isCaught = ancestors(node).some(
    (each) => each.type === 'try_statement' && !/\bthrow\b|\bexit\(/.test(fieldText(each, 'handler')),
  );
  const optional = isCaught || /^(?:import|export) type\b/.test(node.text);
  return [
    {
      specifier: source.text.slice(1, -1),
      line: lineOf(node),
      by: callee === 'require' ? 'require' : 'import',
      optional,
    },
  ];
}

export function readModule(path: string, text: string): Promise<Module> {
  return withTree(grammarOf(path), text, (root) => {
    const imports = root
      .descendantsOfType(['import_statement', 'export_statement', 'import_require_clause', 'call_expression'])
      .flatMap(importOf);
    const awaitsAtTop = root
      .descendantsOfType('await_expression')
      .some((node) => !ancestors(node).some((each) => /function|method/.test(each.type)));
    const isCommon = imports.some(({ by }) => by === 'require') || /\bmodule\.exports\b|^exports\./m.test(text);
    const isModule = root.namedChildren.some(({ type }) => type === 'import_statement' || type === 'export_statement');
    return { path, imports, style: isModule ? 'module' : isCommon ? 'commonjs' : awaitsAtTop ? 'module' : null };
  });
}

export function modulesOf(files: Files): Promise<Module[]> {
  return Promise.all(sourcesOf(files).map(([path, text]) => readModule(path, text)));
}

export function isValidName(name: string): boolean {
  // npm would take the others for an option or a file.
  return validateName(name).validForNewPackages && !/^-|\.(?:tgz|tar|tar\.gz)$/.test(name);
}

export async function dependencies(files: Files): Promise<string[]> {
  const folders = new Set([...files.keys()].filter((path) => path.includes('/')).map((path) => path.split('/')[0]));
  const names = (await modulesOf(files))
    .flatMap(({ imports }) => imports)
    .filter(({ specifier, optional }) => !optional && !isBuiltin(specifier))
    .map(({ specifier }) => specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/'));
  return [...new Set(names)].filter((name) => isValidName(name) && !folders.has(name)).sort();
}

export function requested(requirement: string): string[] {
  const distinct = {
    axios: 'axios',
    fastify: 'fastify',
    hono: 'hono',
    koa: 'koa',
    lodash: 'lodash',
    yargs: 'yargs',
    zod: 'zod',
    'socket.io': 'socket\\.io',
    'better-sqlite3': 'better-sqlite3',
  };
  return requestedIn(requirement, distinct, ['express', 'chalk', 'commander']);
}
