import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Node } from 'web-tree-sitter';
import type { Files } from '../../core/snapshot.js';
import { ancestors, fieldText, lineOf, withTree } from '../syntax.js';
import { isTest, sourcesOf } from './paths.js';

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

export function pyrightPath(...parts: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve('pyright/package.json')), ...parts);
}

const withoutStubs = ['__main__', 'antigravity', 'idlelib', 'test', 'this', 'turtledemo'];
let standard: Set<string> | undefined;

/** Whether any Python 3 has this top-level module, by typeshed's list. */
export function isStandard(name: string): boolean {
  standard ??= new Set([
    ...withoutStubs,
    ...(readFileSync(pyrightPath('dist/typeshed-fallback/stdlib/VERSIONS'), 'utf8').match(/^\w+(?=:)/gm) ?? []),
  ]);
  return standard.has(name);
}

/** Every dotted name under which some file or folder of the project can be imported, whichever folder is on the path. */
export function localModules(files: Files): Set<string> {
  const names = new Set<string>();
  for (const [path] of sourcesOf(files)) {
    const parts = path.replace(/\.pyw?$/, '').split('/');
    for (let from = 0; from < parts.length; from++) {
      // A module inside a package is not a top-level one: app/redis.py does not hide the redis package.
      if (from > 0 && files.has([...parts.slice(0, from), '__init__.py'].join('/')) && isPackageName(parts[from]))
        continue;
      for (let to = from + 1; to <= parts.length; to++) names.add(parts.slice(from, to).join('.'));
    }
  }
  return names;
}

function isPackageName(name = ''): boolean {
  return isStandard(name) || ['celery', 'redis', 'jwt', 'yaml', 'requests', 'flask', 'stripe', 'openai'].includes(name);
}

/** Names that programs give their own files. A registry's package of such a name is never the one that was meant. */
export const ownFileNames = new Set(
  `api app application auth backend board calculator cli common config constants controller controllers core data
  database db engine errors exceptions forms game game_logic gui handlers helper helpers lib logic main manager menu
  model models player repository routes server service services settings src storage store tests ui user util
  utilities utils view views`.split(/\s+/),
);

const windowModules = /^(?:tkinter|turtle|customtkinter|ttkbootstrap|PyQt\d|PySide\d|wx|kivy|pyglet|arcade)$/;
const serverModules = /^(?:flask|fastapi|django|bottle|tornado|starlette|sanic|quart|cherrypy|uvicorn)$/;

function callsIn(text: string): Promise<string[]> {
  return withTree('python', text, (root) =>
    root.descendantsOfType('call').map((call) => {
      const callee = call.childForFieldName('function');
      return (callee?.childForFieldName('attribute') ?? callee)?.text ?? '';
    }),
  );
}

export async function kindOf(all: Files): Promise<'window' | 'server' | null> {
  const sources = sourcesOf(all).filter(([path]) => !isTest(path));
  const tops = (await importsOf(new Map(sources))).map(({ top }) => top);
  const calls = new Set((await Promise.all(sources.map(([, text]) => callsIn(text)))).flat());
  if (tops.some((top) => windowModules.test(top)) || (tops.includes('pygame') && calls.has('set_mode')))
    return 'window';
  const serves = ['serve_forever', 'run_app'].some((name) => calls.has(name));
  const listens = tops.includes('socket') && calls.has('listen') && calls.has('accept');
  return serves || listens || tops.some((top) => serverModules.test(top)) ? 'server' : null;
}

/** These are likelier to be the program's own variables. */
const doubtful = /^(?:code|cmd|parser|test|this|token|queue|array|select|stat|site|trace|profile|resource|platform)$/;

/** Adds the import of each standard module that the file uses only as `module.member` and never binds. */
export function withForgottenImports(text: string): Promise<string> {
  return withTree('python', text, (root) => {
    if (root.hasError || root.descendantsOfType('wildcard_import').length > 0) return text;
    const used = new Map<string, string>();
    const bound = new Set<string>();
    for (const node of root.descendantsOfType('identifier')) {
      const access = node.parent?.type === 'attribute' ? node.parent : null;
      if (!access) bound.add(node.text);
      else if (access.childForFieldName('object')?.id === node.id)
        used.set(node.text, importFor(node.text, access.text));
    }
    const lines = [...used].filter(([name]) => !bound.has(name) && isStandard(name) && !doubtful.test(name));
    const firstCode = root.namedChildren.find(
      ({ type, text }) => !/^(comment|future_import_statement)$/.test(type) && !/^[rub]?["']/i.test(text),
    );
    const at = firstCode?.startIndex ?? 0;
    return text.slice(0, at) + lines.map(([, line]) => `${line}\n`).join('') + text.slice(at);
  });
}

function importFor(name: string, access: string): string {
  if (/^datetime\.(?:now|today|strptime|from\w+)$/.test(access)) return 'from datetime import datetime';
  // These packages do not import their own parts.
  return `import ${/^(?:urllib|xml|concurrent)$/.test(name) ? access : name}`;
}
