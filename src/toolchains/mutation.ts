import type { Node, QueryMatch } from 'web-tree-sitter';
import type { Grammar } from './grammar.js';
import { ancestors, lineOf, withMatches } from './syntax.js';

/** How small faults are made in one language. */
export interface MutationRules {
  grammar: Grammar;
  /**
   * A tree-sitter query, whose captures say what may happen to a node:
   * - `operator` is swapped, a `condition` forced either way, a `number` raised by one and a `string` lengthened;
   * - a `statement` is dropped, a `result` emptied, and a `call` replaced by its `inner` part;
   * - nothing within a `skip` is touched;
   * - a `block` is a body or a branch, and a `handler` is a block that only errors reach.
   */
  query: string;
  /** Swaps besides those that all languages share. */
  swaps?: Record<string, string[]>;
  /** Where they are not `true`, `false` and `{}`. No result is emptied without a word for it. */
  words?: { yes?: string; no?: string; statement?: string; result?: string };
  /** The text with all that is not code blanked, for a script within a page. */
  code?(text: string): string;
  /** Where the tests begin, in a language that keeps them at the end of the file that they test. */
  testsFrom?: RegExp;
  /** Lines for the top of a mutant, which keep checkers from ending its build. */
  preamble?: string;
  /** A mutant has to be built before it says anything. */
  compiled?: true;
}

/** One small fault: `text` in place of the file's stretch from `start` to `end`. */
export interface Mutation {
  line: number;
  start: number;
  end: number;
  text: string;
  /** For people, such as "`<=` for `<`". */
  fault: string;
  /** The first line of the body or branch that holds it. */
  block: number;
  /** It lies where an error is only told, in wording that a requirement seldom settles. */
  aside: boolean;
  /** It lies in the test of a branch that only tells an error, so only bad input may show it. */
  letsThrough: boolean;
  /** A person could have written it, so it may stand in for the program if it proves right. */
  plausible: boolean;
  /** It takes away what a statement does or gives. */
  empties: boolean;
}

const commonSwaps: Record<string, string[]> = {
  ...{ '<': ['<=', '>='], '<=': ['<', '>'], '>': ['>=', '<='], '>=': ['>', '<'], '==': ['!='], '!=': ['=='] },
  ...{ '+': ['-'], '-': ['+'], '*': ['+'], '/': ['*'], '%': ['*'], '+=': ['-='], '-=': ['+='], '*=': ['+='] },
  ...{ '&&': ['||'], '||': ['&&'], '++': ['--'], '--': ['++'], true: ['false'], false: ['true'] },
};
/** The likeliest to be noticed come first, so that a short budget still sees most checks fail. */
const order = ['result', 'statement', 'condition', 'operator', 'call', 'number', 'string'];
const logs =
  /^(?:\w+\.)?(?:_?log(?:ger|ging)?|slog|warnings|console)\.(?:debug|info|warn|trace|exception|Print|Debug|Info|Warn)/i;
const tellsError =
  /\b(?:raise|throw|panic|usage|error|errorf|invalid|stderr|eprintln|fatalf?)\b|\b[eE]xit\(\s*[^0)]|\bErr\(|\.err\b|\berr\b/i;

export function mutationsOf(text: string, rules: MutationRules): Promise<Mutation[]> {
  const own = rules.testsFrom ? (text.split(rules.testsFrom)[0] ?? '') : text;
  return withMatches(rules.grammar, rules.code?.(own) ?? own, rules.query, (matches) => {
    const captured = (name: string): Node[] =>
      matches.flatMap(({ captures }) => captures.filter((one) => one.name === name).map(({ node }) => node));
    const ids = (name: string): Set<number> => new Set(captured(name).map(({ id }) => id));
    const [skipped, handlers, conditions] = [ids('skip'), ids('handler'), ids('condition')];
    const blocks = new Set([...ids('block'), ...handlers]);
    const isAside = (block: Node): boolean =>
      handlers.has(block.id) ||
      (block.endPosition.row - block.startPosition.row < 6 &&
        !/function|method|constructor/.test(block.parent?.type ?? '') &&
        !captured('condition').some((node) => node.startIndex > block.startIndex && node.endIndex < block.endIndex) &&
        tellsError.test(block.text));

    const found = order.flatMap((name) =>
      matches.flatMap((match) => {
        const node = match.captures.find((one) => one.name === name)?.node;
        if (!node) return [];
        const around = [node, ...ancestors(node)];
        if (around.some(({ id, type, text }) => skipped.has(id) || (/call|invocation/.test(type) && logs.test(text))))
          return [];
        if (name === 'statement' && logs.test(node.text)) return [];
        const holders = around.slice(1).filter(({ id }) => blocks.has(id));
        const block = holders[0]
          ? lineOf(holders[0].namedChildren.find(({ type }) => !type.includes('comment')) ?? holders[0])
          : 0;
        const test = around.find(({ id }) => conditions.has(id));
        const guarded = test && [test, test.parent].find((one) => blocks.has(one?.nextNamedSibling?.id ?? -1));
        const letsThrough = Boolean(guarded?.nextNamedSibling && isAside(guarded.nextNamedSibling));
        const place = { line: lineOf(node), start: node.startIndex, end: node.endIndex, block };
        return replacements(name, node, match, rules).map((replacement) => ({
          ...{ ...place, text: replacement, aside: holders.some(isAside), letsThrough },
          fault: name === 'statement' ? `without ${brief(node.text)}` : `${brief(replacement)} for ${brief(node.text)}`,
          plausible: name === 'operator' || name === 'call',
          empties: name === 'statement' || name === 'result',
        }));
      }),
    );
    return [...new Map(found.map((one) => [`${one.start} ${one.end} ${one.text}`, one])).values()];
  });
}

function replacements(
  name: string,
  { text }: Node,
  { captures }: QueryMatch,
  { swaps, words: { yes = 'true', no = 'false', statement = '{}', result } = {} }: MutationRules,
): string[] {
  const table: Record<string, () => (string | undefined | false)[]> = {
    operator: () => swaps?.[text] ?? commonSwaps[text] ?? [],
    condition: () => [no, yes],
    number: () => [
      /^\d{1,15}(?:\.\d+)?$/.test(text) && !/^0\d/.test(text) && text.replace(/^\d+/, (n) => `${Number(n) + 1}`),
    ],
    string: () => [/[^"'`]["'`]$/.test(text) && text.replace(/["'`]+/, '$&?')],
    statement: () => [statement],
    result: () => [result],
    call: () =>
      [captures.find((one) => one.name === 'inner')?.node.text].map(
        (inner) => inner && (/^[\w.$]+$|^\w[\w.]*\([^()]*\)$/.test(inner) ? inner : `(${inner})`),
      ),
  };
  return (table[name]?.() ?? []).filter((one): one is string => typeof one === 'string' && one !== text);
}

function brief(code: string): string {
  const line = code.replace(/\s+/g, ' ');
  return `\`${line.length > 50 ? `${line.slice(0, 49)}…` : line}\``;
}
