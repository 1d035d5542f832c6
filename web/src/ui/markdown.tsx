import MarkdownIt, { type Token } from 'markdown-it';
import { createElement, Fragment, type ReactNode, useMemo } from 'react';
import { Snippet } from '../code/code.js';

// Replies are full of code outside fences, so a backslash, an entity and a line of dashes stay as they were written.
const parser = new MarkdownIt({ breaks: true }).disable(['escape', 'entity', 'lheading', 'image', 'reference']);
parser.validateLink = (url) => /^https?:\/\//i.test(url);

/** A model's prose. It becomes elements and never HTML, and nothing in it is fetched. */
export function Markdown({ text, live }: { text: string; live?: boolean }): ReactNode {
  const drawn = useMemo(() => draw(parser.parse(text, {}), live), [text, live]);
  return <div className="prose">{drawn}</div>;
}

/** A reply's prose and code without the fences, and the language of its first block. */
export function unfenced(reply: string): { text: string; language: string } {
  const tokens = parser.parse(reply, {});
  const at = tokens.findIndex(({ type }) => type === 'fence');
  const text = tokens.flatMap(({ content }) => (content ? `${content.trimEnd()}\n` : [])).join('');
  return { text, language: languageOf(tokens[at]?.info ?? '', tokens[at - 2]) };
}

/** An untagged block is usually named on the line above. */
function languageOf(tag: string, lineAbove?: Token): string {
  return /^\w+/.exec(tag.trim())?.[0] ?? /\.(\w{1,5})\W{0,6}$/.exec(lineAbove?.content.slice(-40) ?? '')?.[1] ?? '';
}

function draw(tokens: Token[], live?: boolean): ReactNode {
  const root: ReactNode[] = [];
  const open: { token: Token; at: number; children: ReactNode[] }[] = [];
  const add = (node: ReactNode): unknown => (open.at(-1)?.children ?? root).push(node);
  for (const [at, token] of tokens.entries()) {
    if (token.nesting === 1) open.push({ token, at, children: [] });
    else if (token.nesting === 0) add(leaf(token, tokens[at - 2], live));
    else {
      const { token: start = token, at: from = at, children = [] } = open.pop() ?? {};
      const around = `${tokens[from - 1]?.content.slice(-1) ?? ''}${tokens[at + 1]?.content.charAt(0) ?? ''}`;
      add(holder(start, children, around));
    }
  }
  return createElement(Fragment, null, ...root);
}

function holder(token: Token, children: ReactNode[], around: string): ReactNode {
  const { tag, markup, hidden } = token;
  // In `x**2 + y**2` and `__init__`, nothing is emphasised.
  if (['em', 'strong'].includes(tag) && (markup.startsWith('_') || /\w/.test(around)))
    return createElement(Fragment, null, markup, ...children, markup);
  if (hidden) return createElement(Fragment, null, ...children);
  const href = token.attrGet('href');
  const props: object = href
    ? { href, title: href, target: '_blank', rel: 'noreferrer' }
    : { start: token.attrGet('start') };
  return createElement(/^h\d$/.test(tag) ? 'h4' : tag, props, ...children);
}

function leaf({ type, content, info, children }: Token, lineAbove: Token | undefined, live?: boolean): ReactNode {
  if (type === 'inline') return draw(children ?? []);
  if (type === 'code_inline') return <code>{content}</code>;
  if (type === 'softbreak' || type === 'hardbreak') return <br />;
  if (type === 'hr') return <hr />;
  if (type !== 'fence' && type !== 'code_block') return content;
  return <Snippet text={content.trimEnd()} language={languageOf(info, lineAbove)} whole={live} />;
}
