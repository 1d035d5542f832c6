import { expect, test } from 'vitest';
import { languageFor, languageOfPath } from '../toolchains/index.js';
import { asksForLibrary } from './entry.js';
import { namedLanguage } from './mentions.js';
import { readTarget } from './target.js';

test.each([
  ['Print the meaning of the HTTP status code given as an argument.', 'python main.py command'],
  ['Check the fields of web forms and print the bad ones.', 'python main.py command'],
  ['Score a board game. Moves come on standard input.', 'python main.py command'],
  ['Count the HTML tags in a web page.', 'python main.py command'],
  ['Summarise the log of a web server. Lines look like GET /a 200 and come on stdin.', 'python main.py command'],
  ['Count the comment lines in JavaScript files.', 'python main.py command'],
  ['Convert 20 C to F. Go through each line and print it.', 'python main.py command'],
  ['Print the mean in a window of 3 numbers. No GUI.', 'python main.py command'],
  ['It reads settings.js and prints a report to out.html.', 'python main.py command'],
  ['A game where you guess a number', 'python main.py interactive'],
  ['An app that lets users print labels', 'python main.py interactive'],
  ['Write wc.py to count words.', 'python wc.py command'],
  ['Add up.\r\n$ node sum.js 1 2\r\n3', 'javascript sum.js command'],
  ['A Node.js script that prints the date', 'javascript main.js command'],
  ['An Express API in TypeScript for notes', 'typescript main.ts server'],
  ['A Flask app with SQLite and an HTML page', 'python main.py server'],
  ['A Flask blog with SQLite', 'python main.py server'],
  ['An Express guestbook', 'javascript main.js server'],
  ['A flask holds 2 litres. Print how many cups it fills.', 'python main.py command'],
  ['A React todo app', 'web index.html page'],
  ['React to a key with a beep', 'python main.py command'],
  ['Tetris in the browser', 'web index.html page'],
  ['Open my bookmarks in the browser', 'python main.py command'],
  ['A URL shortener. POST /links stores one.', 'python main.py server'],
  ['A Tk window with a counter', 'python main.py window'],
  ['Snake with pygame', 'python main.py window'],
  ['A static web page with a tip calculator', 'web index.html page'],
  ['A todo list in HTML, CSS and JavaScript', 'web index.html page'],
  ['Write a Go program that prints primes', 'go main.go command'],
  ['Write a Python library `slugify.py` with one function.', 'python slugify.py command'],
  ['Count words. Save it as wc.py.', 'python wc.py command'],
  ['Count words. Put everything in a single file, wc.py.', 'python wc.py command'],
  ['A Flask app in app.py with one route', 'python app.py server'],
  ['An Express server (server.js) for notes', 'javascript server.js server'],
  ['A tool with a module store.py that prints totals', 'python main.py command'],
  ['A module store.py holds the data, and main.py prints it', 'python main.py command'],
  ['Print a report. Save it as report.html.', 'python main.py command'],
  ['A package with cli.py.\n$ python -m stock sum 1 2\n3', 'python stock/__main__.py command'],
  ['Count.\n$ python -m words.cli a b\n2', 'python words/cli.py command'],
  ['Print primes. Test it with python -m pytest.', 'python main.py command'],
  ['Schreibe ein Programm rechner.py, das zwei Zahlen addiert.', 'python rechner.py command'],
  ['Eine Seite mit einem Rechner in HTML und JavaScript.', 'web index.html page'],
  ['二つの数を足す calc.py を作ってください。', 'python calc.py command'],
  ['JavaScriptで二つの数を足すプログラムを書いてください。', 'javascript main.js command'],
  ['Write a calculator in Java.', 'java src/main/java/app/Main.java command'],
  ['write a calculator in go', 'go main.go command'],
  ['Write a list of cities in Java.', 'python main.py command'],
  ['Make a Snake game in HTML', 'web index.html page'],
  ['Erstelle eine Webseite mit einem Zähler.', 'web index.html page'],
  ['A CLI in C++ to sort lines', 'c++ main.cpp command'],
])('%j is %s', (requirement, expected) => {
  const { language, entry, kind } = readTarget(requirement).target;
  expect(`${language} ${entry} ${kind}`).toBe(expected);
});

test('a chosen language wins, and a misspelt one is refused', () => {
  expect(readTarget('Add numbers').languageStated).toBe(false);
  expect(readTarget('Write main.py', 'TS')).toMatchObject({ target: { entry: 'main.ts' }, languageStated: true });
  expect(readTarget('Add numbers', 'Nim').target).toMatchObject({ language: 'nim', entry: 'main.nim' });
  for (const name of ['pyhton', 'javascrpt', 'htlm', '', '../x']) {
    expect(() => readTarget('Add numbers', name)).toThrow(expect.objectContaining({ kind: 'usage' }));
  }
});

test.each([
  ['Python 3 with Tkinter', 'python'],
  ['Go with Python, not Java', 'python'],
  ['Node.js with TypeScript', 'typescript'],
  ['JavaScript with HTML and CSS', 'web'],
  ['**rust**', 'rust'],
  ['We will use C#.', 'c#'],
  ['PowerPoint', null],
])('%j names %s', (text, name) => expect(namedLanguage(text)).toBe(name));

test('names and paths find their language', async () => {
  expect(['py', 'node', 'TS', 'html'].map((name) => languageFor(name).name)).toEqual([
    'python',
    'javascript',
    'typescript',
    'web',
  ]);
  expect(['a/b.mjs', 'a.css', 'README.md'].map((path) => languageOfPath(path)?.name)).toEqual([
    'javascript',
    'web',
    undefined,
  ]);
  const project = { dir: '.', files: new Map(), entry: 'main.rb', packages: [] };
  const toolchain = await languageFor('ruby').toolchain('.');
  expect([toolchain.start(project), await toolchain.staticErrors(project)]).toEqual([null, null]);
});

test.each([
  ['Write a Python library `slugify.py` with one function.', true],
  ['A TypeScript module that parses dates', true],
  ['A library management system', false],
  ['A Python library catalogue for my books', false],
  ['A tool that lists each Python module with its size', false],
])('%j asks for a library: %s', (text, expected) => expect(asksForLibrary(text)).toBe(expected));
