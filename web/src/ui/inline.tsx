import { createElement, Fragment, type ReactNode } from 'react';

/** Code spans and bold are the only Markdown that is drawn. Links, images and HTML stay as they were written. */
export function Inline({ text }: { text: string }): ReactNode {
  const parts = text.split(/(`[^`\n]{1,200}`|\*\*[^*\n]{1,200}\*\*)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part.startsWith('`')
      ? createElement('code', null, part.slice(1, -1))
      : createElement('strong', null, part.slice(2, -2));
  });
  return createElement(Fragment, null, ...parts);
}
