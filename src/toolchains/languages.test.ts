import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { languageFor, languageOfPath, languages } from './index.js';

const filesOf = (files: Record<string, string>): Map<string, string> => new Map(Object.entries(files));
const placeholdersIn = (path: string, code: string): Promise<unknown[]> =>
  languageOfPath(path)!.placeholders(filesOf({ [path]: code }));

test('each language that is checked has a folder whose test holds it to the contract', () => {
  const folders = new Set(languages.filter(({ checked }) => checked).map(({ name }) => name.replace('type', 'java')));
  expect([...folders].filter((name) => !existsSync(new URL(`${name}/contract.slow.test.ts`, import.meta.url)))).toEqual(
    [],
  );
});

test.each([
  ['a.py', 'def f():\n    pass\n'],
  ['a.py', '\uFEFFdef f():\r\n    """Adds."""\r\n    ...\r\n'],
  ['a.py', 'class A:\n    def f(self):\n        raise NotImplementedError()\n'],
  ['a.py', 'def f():\n    # TODO: add up\n    return 0\n'],
  ['a.py', 'while True:\n    # Game logic goes here\n    pass\n'],
  ['a.py', 'class App(tk.Tk):\n    def save(self):\n        pass\n'],
  ['a.js', 'function f() {}'],
  ['a.js', 'on("click", () => {\n  // logic goes here\n});'],
  ['a.ts', 'class A { f(): void { throw new Error("Not implemented"); } }'],
  ['a.html', '<script>function f() { /* TODO */ }</script>'],
])('%s %j has a placeholder', async (path, code) => expect(await placeholdersIn(path, code)).toHaveLength(1));

test.each([
  ['a.py', 'class Oops(Exception):\n    pass\ntry:\n    compass = TodoList()\nexcept:\n    pass\n'],
  [
    'a.py',
    'class A(ABC):\n    @abc.abstractmethod\n    def f(self): ...\nclass P(Protocol[T]):\n    def g(self): ...\n',
  ],
  ['a.py', '@overload\ndef f(a: int): ...\n@click.group()\ndef cli():\n    pass\n'],
  [
    'a.py',
    'class A:\n    def f(self):\n        raise NotImplementedError\nclass B(A):\n    def f(self):\n        return 1\n',
  ],
  ['a.py', 'class H(BaseHTTPRequestHandler):\n    def log_message(self, *a):\n        pass\n'],
  ['a.py', 'def quiet(*a):\n    pass\nsignal.signal(2, quiet)\n'],
  ['a.py', '# Main logic goes here\nprint("pass")\n'],
  ['a.js', 'class E extends Error {}\ntry { f(() => {}); } catch {}\nconst noop = () => {};'],
  ['a.ts', 'abstract class A { constructor(private a: number) {} abstract f(): void }'],
  ['a.html', '<ul id="list"><!-- Items go here --></ul>'],
])('%s %j has none', async (path, code) => expect(await placeholdersIn(path, code)).toEqual([]));

test('dependencies are registry names of third-party packages only', async () => {
  const main =
    'import tkinter, sqlite3, shop, utils, flask_cors, é\nfrom PIL import Image\nfrom . import a\ntry:\n    import ujson\nexcept ImportError:\n    pass\n';
  expect(await languageFor('py').dependencies(filesOf({ 'main.py': main, 'shop/a.py': '' }))).toEqual([
    'flask-cors',
    'pillow',
  ]);
  const script =
    'import "node:fs"; import "fs/promises"; import "@a/b/c"; require("lodash/fp"); require("./x"); require("--g"); import "https://a.example/b";';
  expect(await languageFor('js').dependencies(filesOf({ 'main.js': script }))).toEqual(['@a/b', 'lodash']);
});

test.each([
  ['py', 'A Flask app with pandas.', ['flask', 'pandas']],
  ['py', 'Fill a flask, count the requests and click. Do not use numpy or scipy.', []],
  ['py', 'Read a CSV file without needing pandas or numpy.', []],
  ['py', 'Plot it. You may use numpy and matplotlib.', []],
  ['py', 'A snake game using pygame or tkinter.', []],
  ['py', 'List the names in a requirements file, e.g. numpy.', []],
  ['py', 'Invert a matrix; numpy is not allowed.', []],
  ['py', 'Invertiere eine Matrix ohne numpy.', []],
  ['py', 'Use numpy to invert it. You may use matplotlib.', ['numpy']],
  ['js', 'An Express API', ['express']],
  ['js', 'Express the sum in cents', []],
])('%s: %j asks for %j', (name, text, expected) => expect(languageFor(name).requested(text)).toEqual(expected));

test('a manifest pins what was installed and leaves out what does not exist', async () => {
  const packages = [
    { name: 'real', status: 'installed', version: '1.2.3' },
    { name: 'fake', status: 'unknown' },
  ] as const;
  const python = await languageFor('py').manifest(filesOf({ 'main.py': 'import real, fake' }), 'main.py', [
    ...packages,
  ]);
  expect(python.get('requirements.txt')).toBe('real==1.2.3\n');
  const node = await languageFor('ts').manifest(filesOf({ 'main.ts': 'import "real"; import "fake";' }), 'main.ts', [
    ...packages,
  ]);
  const { type, scripts, dependencies } = JSON.parse(node.get('package.json')!);
  expect([type, scripts.start, dependencies]).toEqual(['module', 'tsx main.ts', { real: '1.2.3' }]);
});

test.each([
  [
    'a.py',
    'import os\nN = 1\nclass A:\n    def __init__(self):\n        self.a = 1\n    @property\n    def f(self) -> int:\n        return 2\nprint(N)\n',
    'import os\nN = 1\nclass A:\n    def __init__(self):\n        self.a = ...\n    @property\n    def f(self) -> int: ...',
  ],
  ['a.ts', 'export class A { f(): number { return 2; } }\nrun();', 'export class A { f(): number { ... } }'],
  [
    'a.tsx',
    'export function A() { return <p className="x"><input aria-label="Title" /><button onClick={add}>Add</button></p>; }',
    'export function A() { /* shows: aria-label="Title" | Add */ ... }',
  ],
])('the outline of %s has no bodies', async (path, code, expected) =>
  expect(await languageOfPath(path)!.outline(path, code)).toBe(expected),
);

test.each([
  ['a.py', 'import tkinter', 'window'],
  ['a.py', 'from flask import Flask', 'server'],
  ['a.py', 'print("import flask")', null],
  ['a.js', 'require("http").createServer(f).listen(80)', 'server'],
])('%s %j is a %s', async (path, code, kind) =>
  expect(await languageOfPath(path)!.kindOf(filesOf({ [path]: code }))).toBe(kind),
);

test.each([
  ['a.py', 'def f():\n', false],
  ['a.py', 'def f():\n    return 1', true],
  ['a.js', 'function f() {', false],
  ['a.html', '<script>f(</script>', false],
])('%s %j parses: %s', async (path, code, expected) =>
  expect(await languageOfPath(path)!.parses(path, code)).toBe(expected),
);
