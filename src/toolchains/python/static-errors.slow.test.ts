import { expect, test } from 'vitest';
import { openBench } from '../../../test/support/languages.js';

const { errors, toolchain, project } = await openBench('python');

test.each([
  ['def f(:\n  pass\n', '1 SyntaxError'],
  ['def f():\nprint(1)\n', '2 IndentationError'],
  ['return 1\n', '1 SyntaxError'],
  ['print(sys.argv)\n', '1 NameError'],
  ['\uFEFFx = 1\r\nprint("é😀", y)\r\n', '2 NameError'],
  ['print(y)  # type: ignore\n', '1 NameError'],
  ['# pyright: reportUndefinedVariable=false\nprint(y)  # pyright: ignore\n', '2 NameError'],
  ['n = 0\ndef f():\n    n += 1\n', '3 UnboundLocalError'],
  ['import math\nmath.average([1])\n', '2 AttributeError'],
  ['import datetime\ndatetime.strptime("", "")\n', '2 AttributeError'],
  ['import tkinter as tk\ntk.messagebox.showinfo("a")\n', '2 AttributeError'],
  ['from collections import Tally\n', '1 ImportError'],
  ['import os.nothing\n', '1 ModuleNotFoundError'],
  ['import utils\n', '1 ModuleNotFoundError'],
  ['import Tkinter\n', '1 ModuleNotFoundError'],
  ['from .shapes import area\n', '1 ModuleNotFoundError'],
  ['from math import *\nprint(sqrt(2), nothing)\n', '2 NameError'],
])('finds the error in %j', async (code, expected) => {
  expect(await errors({ 'main.py': code })).toEqual([`main.py:${expected}`]);
});

test.each([
  'x: int = "text"\nprint(None.x if False else len(3))\n',
  'import flask\nfrom yaml import anything\nimport requests\nflask.whatever(requests.other, anything)\n',
  'from pygame.locals import *\nprint(QUIT)\n',
  'try:\n    import Tkinter as tk\nexcept ImportError:\n    import tkinter as tk\n',
  'try:\n    input = raw_input\nexcept NameError:\n    pass\n',
  'import os, platform, sys\nif platform.system() == "Windows":\n    os.startfile(sys._MEIPASS)\nelse:\n    os.getuid()\n',
  'import importlib, os.path\nimportlib.util.find_spec("a")\n',
  'import sys\nif len(sys.argv) > 1:\n    a = 1\nprint(a, __file__)\n',
  'def f():\n    global made\n    made = 1\nf()\nprint(made)\n',
  'from turtle import TK\nimport os\nos.sys.exit()\n',
  'import logging\nlogging.TRACE = 5\nprint(logging.TRACE)\n',
  'import tkinter as tk\nfrom tkinter import messagebox\ntk.messagebox.showinfo("a")\n',
])('raises no alarm on %j', async (code) => {
  expect(await errors({ 'main.py': code })).toEqual([]);
});

test('blames the file that hides a standard module, and not its users', async () => {
  const user = 'import argparse\nargparse.ArgumentParser()\n';
  expect(await errors({ 'main.py': user, 'argparse.py': user })).toEqual(['argparse.py:1 ImportError']);
  expect(await errors({ 'main.py': user, 'app/argparse.py': user })).toEqual([]);
});

test('follows imports between files, and forgets each candidate', async () => {
  const main = 'from shop.cart import total\nimport shop.cart as cart\ncart.total()\n';
  const good = { 'main.py': main, 'shop/__init__.py': '', 'shop/cart.py': 'def total(): return 1\n' };
  for (let round = 0; round < 2; round++) {
    expect(await errors(good)).toEqual([]);
    expect(await errors({ ...good, 'shop/cart.py': 'def sum_up(): return 1\n' })).toEqual([
      'main.py:1 ImportError',
      'main.py:3 AttributeError',
    ]);
    expect(await errors({ 'main.py': main, 'shop/__init__.py': '' })).toEqual([
      'main.py:1 ModuleNotFoundError',
      'main.py:2 ModuleNotFoundError',
    ]);
  }
  expect(await errors({ ...good, 'tests/test_a.py': 'from shop.cart import other\n' })).toEqual([
    'tests/test_a.py:1 ImportError',
  ]);
});

test("a file named like a standard module is the project's own", async () => {
  expect(await errors({ 'main.py': 'from calendar import Diary\n', 'calendar.py': 'class Diary: x = 1\n' })).toEqual(
    [],
  );
});

test("the project's settings and stubs are not obeyed", async () => {
  const files = {
    'main.py': 'print(nothing)\n',
    'pyrightconfig.json': '{"ignore": ["."], "reportUndefinedVariable": false}',
    '__builtins__.pyi': 'nothing: int\n',
  };
  expect(await toolchain.staticErrors(await project(files))).toEqual([
    { path: 'main.py', line: 1, errorType: 'NameError', message: "name 'nothing' is not defined" },
  ]);
});

test('checks made at once do not mix', async () => {
  const results = await Promise.all([0, 1, 2].map((n) => errors({ 'main.py': `${'\n'.repeat(n)}print(a)\n` })));
  expect(results).toEqual([1, 2, 3].map((line) => [`main.py:${line} NameError`]));
});
