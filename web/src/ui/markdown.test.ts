import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { Markdown } from './markdown.js';

const html = (text: string): string => renderToStaticMarkup(createElement(Markdown, { text })).slice(19, -6);

test.each(['x**2 + y**2', 'f(*args, **kw) calls g(*args, **kw)', '__init__ and _x_', '2*3*4', 'C:\\_dir\\*.py'])(
  '%s stays as it was written',
  (text) => expect(html(text)).toBe(`<p>${text}</p>`),
);

test('lists, emphasis and an open fence are drawn', () => {
  expect(html('1. **Add** `a`\n2. b')).toBe('<ol><li><strong>Add</strong> <code>a</code></li><li>b</li></ol>');
  expect(html('main.py\n```\nprint(')).toMatch(/^<p>main.py<\/p><div class="snippet">.*print\(/);
});

test('nothing in a reply runs or is fetched', () => {
  const drawn = html('<img src=x> ![a](http://example.com/a.png) [b](javascript:1)');
  expect(drawn).not.toMatch(/<img|href="javascript/);
});
