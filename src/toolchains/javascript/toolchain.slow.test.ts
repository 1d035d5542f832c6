import { expect, test } from 'vitest';
import { openBench } from '../../../test/support/languages.js';
import type { Case } from '../../core/evidence.js';
import { javascript } from './index.js';

const { toolchain, project, box, errors } = await openBench('javascript');

test.each([
  ['main.js', '\nconst a = (;', ['2 SyntaxError']],
  ['main.js', 'import fs from "fs";\nlet a; let a;', ['2 SyntaxError']],
  ['main.ts', 'const a: number = (;', ['1 SyntaxError']],
  ['main.ts', 'import { nothing } from "node:fs";\nnothing(other);', ['1 ImportError', '2 ReferenceError']],
  ['main.js', 'import "fs";\nrequire("os");\nimport "./lib";', ['2 ReferenceError', '3 ModuleNotFoundError']],
  [
    'main.js',
    '// @ts-nocheck\nprompt("é");\nrequire("fs").readText();\nrequire("./gone");\nconst c = 1; c = 2;\nconst { b } = require("./lib");',
    ['2 ReferenceError', '3 TypeError', '4 ModuleNotFoundError', '5 TypeError', '6 ImportError'],
  ],
  [
    'main.js',
    '#!/usr/bin/env node\n/** @type {Thing} */\nconst e = require("express"), { a } = require("./lib");\nn = 1; e(n, a, "a" * 2, fetch);\nif (typeof window !== "undefined") window.a = 1;\nreturn;',
    [],
  ],
  ['main.ts', 'import express, { Request } from "express";\nconst n: number = "a";\nexpress((r: Request) => n);', []],
])('static errors of %s %j', async (path, code, expected) => {
  expect(await errors({ [path]: code, 'lib.js': 'exports.a = 1;' })).toEqual(expected.map((each) => `${path}:${each}`));
});

test.each([
  ['main.js', 'function f() {\n  null.a;\n}\nf();'],
  ['main.ts', 'function f(a?: number): void {\n  a!.toFixed();\n}\nawait f();'],
])('%s starts, and its crash is located', async (entry, code) => {
  const made = { ...(await project({ [entry]: code })), entry };
  const exit = await (await box(made)).run({ argv: toolchain.start(made)! });
  expect(toolchain.crash(exit, made)).toEqual({
    errorType: 'TypeError',
    locations: [2, 4].map((line) => ({ path: entry, line })),
  });
  expect(toolchain.crash({ ...exit, stderr: 'Error: no such file\n' }, made)).toBeNull();
});

test('the faulty one among several modules is found', async () => {
  expect(await errors({ 'a.mjs': 'export const a = 1;', 'b.mjs': '\nexport const = 1;' })).toEqual([
    'b.mjs:2 SyntaxError',
  ]);
});

test('each test has an outcome, and an exit or a failed import is no pass', async () => {
  const head = 'const { test, describe } = require("node:test"), assert = require("node:assert/strict");\n';
  const files = {
    'a.test.js': `${head}setInterval(() => {}, 99);\ndescribe("g", () => { test("good", () => {}); test("bad", () => assert.equal(1, 2)); });\ntest("later", { skip: true }, () => {});`,
    'b.test.js': `${head}test("exits", () => process.exit(0));\ntest("after", () => {});`,
    'c.test.js': `${head}require("./gone");\ntest("one", () => {});`,
    'd.test.js': head,
    'e.test.ts': 'import { test } from "node:test";\ntest("typed", (): void => {});',
  };
  const made = await project(files);
  const results = await toolchain.test(await box(made), made, Object.keys(files));
  expect(Object.fromEntries(results.map(({ id, status, detail }) => [id, `${status} ${detail}`.trim()]))).toEqual({
    'a.test.js::g > good': 'pass',
    'a.test.js::g > bad': expect.stringMatching(/^fail AssertionError.*1 !== 2.*\(a.test.js:3/s),
    'a.test.js::later': 'not-run Skipped.',
    'b.test.js::exits': expect.stringMatching(/^fail/),
    'b.test.js::after': expect.stringMatching(/^fail/),
    'c.test.js::one': expect.stringMatching(/^fail .*Cannot find module '.\/gone'/),
    'd.test.js': 'not-run The file holds no tests.',
    'e.test.ts::typed': 'pass',
  });
});

test.each(['main.js', 'main.ts'])('rendered cases judge %s through npm test', async (entry) => {
  const steps = [{ command: `node ${entry} < in/a.txt`, stdout: '`${a}` "b"  \n', exit: 0 }];
  const cases: Case[] = [
    { id: 'example:1', source: 'example', title: 'it\'s "odd"', files: { 'in/a.txt': '`${a}` "b"' }, steps },
  ];
  const run = async (code: string): Promise<number | null> => {
    const files = new Map([
      [entry, code],
      ...javascript.caseTests(cases, entry, { requirement: '', kind: 'command', files: new Map() }),
    ]);
    const made = await project(Object.fromEntries([...files, ...(await javascript.manifest(files, entry, []))]));
    const exit = await (await box(made)).run({ argv: ['npm', 'test'] });
    expect(exit.stdout).toContain('tests 1');
    return exit.code;
  };
  expect(await run('import fs from "node:fs";\nconsole.log(fs.readFileSync(0, "utf8"));')).toBe(0);
  expect(await run('console.log(1);')).toBe(1);
});
