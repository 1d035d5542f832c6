import { expect, test } from 'vitest';
import { units } from './units.js';

test.each([
  ['hints at plain JavaScript', true, {}, ['index.js', 'types/index.d.ts'], false],
  ['checks plain JavaScript in a script', true, { verify: 'tsc -p .' }, ['index.js'], true],
  ['also covers the TypeScript that changed', true, {}, ['index.js', 'src/parse.ts'], true],
  ['is for TypeScript', false, {}, ['src/parse.ts'], true],
])("a tsconfig.json that %s is one of the project's checks, or not", (_how, checkJs, scripts, changed, isCheck) => {
  const files = new Map([
    ['package.json', JSON.stringify({ scripts })],
    ['tsconfig.json', JSON.stringify({ compilerOptions: { checkJs } })],
  ]);
  expect(Boolean(units.commands(files, '.', changed).types)).toBe(isCheck);
});
