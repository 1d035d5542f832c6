import { expect, test } from 'vitest';
import { trace } from './coverage.js';

test("a browser's counts are placed by the script's text, within a page too", async () => {
  const source = '\nfunction never() {\n  miss();\n}\nhit();\n';
  const files = new Map([['index.html', `<!doctype html>\n<p>\n<script>${source}</script>\n`]]);
  const ranges = [
    { startOffset: 0, endOffset: source.length, count: 1 },
    { startOffset: 1, endOffset: source.indexOf('}') + 1, count: 0 },
  ];
  const script = { url: 'http://localhost:4173/', source, functions: [{ ranges }] };
  const box = {
    workDir: '/box',
    run: async () => ({ stdout: 'page\n' }),
    read: async () => Buffer.from(JSON.stringify({ result: [script, { ...script, source: 'bundled()' }] })),
  };
  const { read } = await trace(box, { files }, '.trace');
  expect(await read()).toEqual(new Map([['index.html', new Set([7])]]));
});
