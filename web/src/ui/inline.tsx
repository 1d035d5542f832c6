import { createElement, Fragment, type ReactNode } from 'react';

/** One of Surefoot's own lines, with its code spans drawn. */
export function Inline({ text }: { text: string }): ReactNode {
  const parts = text.split(/`([^`\n]{1,200})`/).map((part, at) => (at % 2 ? createElement('code', null, part) : part));
  return createElement(Fragment, null, ...parts);
}
