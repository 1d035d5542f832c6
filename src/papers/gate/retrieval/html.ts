import { type DefaultTreeAdapterMap, parseFragment } from 'parse5';

const unread = new Set(['script', 'style', 'nav', 'title']);
const blocks = /^(?:p|div|li|tr|dt|dd|br|pre|section|h[1-6])$/;

function textOf(node: DefaultTreeAdapterMap['node']): string {
  if ('value' in node) return node.value;
  if (!('childNodes' in node) || unread.has(node.nodeName)) return '';
  const text = node.childNodes.map(textOf).join('');
  if (node.nodeName === 'td' || node.nodeName === 'th') return `${text} `;
  return blocks.test(node.nodeName) ? `\n\n${/^h\d/.test(node.nodeName) ? '# ' : ''}${text}\n\n` : text;
}

/** What a reader of the page sees, with headings marked as in Markdown. */
export function htmlText(html: string): string {
  return textOf(parseFragment(html)).trim();
}
