import { describe } from 'vitest';
import { contract } from '../../../test/support/contract.js';
import { javascript, typescript } from './index.js';

describe.each([
  [javascript, 'js', 'node'],
  [typescript, 'ts', 'tsx'],
])('%#', (language, ext, runner) =>
  contract(language, {
    files: {
      'package.json': JSON.stringify({ type: 'module', scripts: { test: `${runner} --test test/calc.test.${ext}` } }),
      [`main.${ext}`]: 'import { add } from "./calc.js";\nconsole.log(add(3, 4));\n',
      [`calc.${ext}`]: 'export function add(a = 0, b = 0) {\n  return a + b;\n}\n',
      [`test/calc.test.${ext}`]:
        'import { test } from "node:test";\nimport assert from "node:assert";\nimport { add } from "../calc.js";\ntest("adds", () => assert.equal(add(1, 2), 3));\n',
    },
    source: `calc.${ext}`,
    wrong: 'export const add = (a = 0, b = 0) => a - b;\n',
    broken: 'export const add = (;\n',
  }),
);
