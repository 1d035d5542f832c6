import { posix } from 'node:path';
import type { DefaultTreeAdapterTypes as Html } from 'parse5';
import { plainText } from '../../core/text.js';

export interface Page {
  /** `text` begins with enough empty lines to keep the page's line numbers. */
  scripts: { src: string | undefined; text: string; isModule: boolean }[];
  /** The function that each attribute such as `onclick` calls. */
  handlers: { name: string; line: number }[];
  references: { url: string; line: number }[];
  ids: string[];
  /** Comments that are all that their element holds. */
  loneComments: { text: string; line: number }[];
}

export const isPage = (path: string): boolean => /\.html?$/i.test(path);

/** The project's path for a URL in one of its files; null if it points elsewhere. */
export function localPath(from: string, url: string): string | null {
  const path = url.trim().replace(/[?#].*/s, '');
  if (path === '' || /^(?:[a-z][\w+.-]*:|\/\/)|[{}]/i.test(path)) return null;
  const decoded = path.replace(/(?:%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
  const joined = decoded.startsWith('/') ? posix.join('.', decoded) : posix.join(posix.dirname(from), decoded);
  return posix.normalize(joined.endsWith('/') ? `${joined}index.html` : joined);
}

function readElement(element: Html.Element, page: Page): void {
  const line = element.sourceCodeLocation?.startLine ?? 1;
  const attribute = (name: string): string | undefined => element.attrs.find((each) => each.name === name)?.value;
  for (const { name, value } of element.attrs) {
    if (['src', 'href', 'poster'].includes(name) && element.tagName !== 'base')
      page.references.push({ url: value, line });
    if (name === 'id' || name === 'name') page.ids.push(value);
    const called = name.startsWith('on') ? /^(?:return )?([\w$]+)\(/.exec(value.trim())?.[1] : undefined;
    if (called) page.handlers.push({ name: called, line });
  }
  const content = element.childNodes.filter((node) => !('value' in node) || node.value.trim() !== '');
  const [first] = content;
  // An element with an id or a class may be filled by a script.
  if (content.length === 1 && first && 'data' in first && element.attrs.length === 0)
    page.loneComments.push({ text: first.data, line });
  const type = attribute('type')?.toLowerCase() ?? '';
  if (element.tagName === 'script' && /^(?:|module|(?:text|application)\/javascript)$/.test(type)) {
    const padding = '\n'.repeat((first?.sourceCodeLocation?.startLine ?? 1) - 1);
    page.scripts.push({
      src: attribute('src'),
      text: first && 'value' in first ? padding + first.value : '',
      isModule: type === 'module',
    });
  }
}

export async function readPage(html: string): Promise<Page> {
  const { parse } = await import('parse5');
  const page: Page = { scripts: [], handlers: [], references: [], ids: [], loneComments: [] };
  const pending = parse(plainText(html), { sourceCodeLocationInfo: true }).childNodes.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!('tagName' in node)) continue;
    readElement(node, page);
    for (const child of node.childNodes.toReversed()) pending.push(child);
  }
  return page;
}
