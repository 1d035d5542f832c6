import { expect, test } from 'vitest';
import { openBench } from '../../../test/support/languages.js';

const { errors } = await openBench('web');

test('scripts share their globals with one another and with ids', async () => {
  const html =
    '<link href="a%20b.css?v=1"><a href="#top"></a><a href="https://example.org/x"></a><p id="out" onclick="add()"></p>\n<script src="app.js"></script><script>const name = add(); out.value = name;</script><script type="application/json">{"a": b}</script>';
  expect(
    await errors({
      'index.html': html,
      'app.js': 'function add() { return document.title; }',
      'a b.css': '/* url(x.png) */',
    }),
  ).toEqual([]);
});

test('faults are placed in the file and line that hold them', async () => {
  const html =
    '<img src="cat.png">\n<p onclick="hidden()"></p>\n<script>\nnothing();\n</script>\n<script type="module">function hidden() {}\nimport { b } from "./m.js";</script>';
  expect(
    await errors({ 'index.html': html, 'm.js': 'export const a = 1;', 'a.css': '\np { background: url("x.png") }' }),
  ).toEqual([
    'a.css:2 FileNotFoundError',
    'index.html:1 FileNotFoundError',
    'index.html:2 ReferenceError',
    'index.html:4 ReferenceError',
    'index.html:7 ImportError',
  ]);
  expect(await errors({ 'index.html': '<p>\n<script>\nlet = = 1</script>' })).toEqual(['index.html:3 SyntaxError']);
});

test("a server's page may name its routes", async () => {
  const files = { 'index.html': '<a href="/all.csv">All</a>', 'main.js': 'require("http").createServer().listen(80);' };
  expect(await errors(files, 'main.js')).toEqual([]);
  expect(await errors(files)).toEqual(['index.html:1 FileNotFoundError']);
});

test('a script that also serves Node keeps its globals', async () => {
  const html = '<script src="a.js"></script><script src="b.js"></script><script>a(); b();</script>';
  const a = "function a() {}\nif (typeof module !== 'undefined' && module.exports) module.exports = { a };";
  const b =
    "function b() {}\nif (typeof require === 'function') require('./a.js');\nif (typeof exports === 'object') exports.b = b;";
  expect(await errors({ 'index.html': html, 'a.js': a, 'b.js': b })).toEqual([]);
  expect(await errors({ 'index.html': html, 'a.js': a.replace('{}', '{ c(); }'), 'b.js': b })).toEqual([
    'a.js:1 ReferenceError',
  ]);
});
