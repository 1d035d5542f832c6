import { contract } from '../../../test/support/contract.js';
import { web } from './index.js';

await contract(web, {
  files: {
    'index.html': '<!DOCTYPE html>\n<script src="calc.js"></script>\n',
    'calc.js': 'function add(a, b) {\n  return a + b;\n}\nglobalThis.add = add;\n',
    'test/calc.test.js':
      'require("../calc.js");\nrequire("node:test")("adds", () => require("node:assert").equal(add(1, 2), 3));\n',
  },
  source: 'calc.js',
  wrong: 'globalThis.add = (a, b) => a - b;\n',
  broken: 'function add(a, b) {\n',
});
