import { expect, test } from 'vitest';
import { highlight } from './highlight.js';
import { slice } from './pieces.js';

test.each(['main.py', 'app.mjs', 'index.html', 'constructor', 'notes'])(
  'highlighting %s keeps every column',
  (path) => {
    const text = 'x = f"{a} 😀"  # <b>\n\n"""two\nlines"""';
    const lines = highlight(text, path);
    expect(lines.map((pieces) => pieces.map((piece) => piece.text).join(''))).toEqual(text.split('\n'));
    expect(
      slice(lines[0] ?? [], 5, 9)
        .map((piece) => piece.text)
        .join(''),
    ).toBe('"{a}');
  },
);
