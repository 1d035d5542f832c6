import { createRequire } from 'node:module';
import type { Node, Parser, Query, QueryMatch } from 'web-tree-sitter';
import { plainText } from '../core/text.js';
import type { Grammar } from './grammar.js';

const parsers = new Map<Grammar, Promise<Parser>>();
let runtime: Promise<typeof import('web-tree-sitter')> | undefined;

async function load(grammar: Grammar): Promise<Parser> {
  runtime ??= import('web-tree-sitter').then(async (module) => {
    await module.Parser.init();
    return module;
  });
  const { Language, Parser } = await runtime;
  const wasm = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(wasm));
}

/** The tree lives in WebAssembly memory and is freed afterwards, so `read` must return no nodes. */
export async function withTree<T>(grammar: Grammar, text: string, read: (root: Node) => T): Promise<T> {
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(plainText(text));
  if (!tree) throw new Error(`The ${grammar} parser gave no tree.`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

const queries = new Map<string, Query>();

/** As `withTree`, for the matches of a query. */
export async function withMatches<T>(
  grammar: Grammar,
  text: string,
  source: string,
  read: (matches: QueryMatch[]) => T,
): Promise<T> {
  const { Query } = await import('web-tree-sitter');
  return withTree(grammar, text, (root) => {
    const query = queries.get(grammar + source) ?? new Query(root.tree.language, source);
    queries.set(grammar + source, query);
    return read(query.matches(root));
  });
}

export function lineOf(node: Node): number {
  return node.startPosition.row + 1;
}

export function fieldText(node: Node | null | undefined, field: string): string {
  return node?.childForFieldName(field)?.text ?? '';
}

/** Innermost first. */
export function ancestors(node: Node): Node[] {
  const found: Node[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) found.push(parent);
  return found;
}

export function withoutComments(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter((child) => child.type !== 'comment') ?? [];
}
