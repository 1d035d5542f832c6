import { expect, test } from 'vitest';
import { units } from './units.js';

test.each([
  ['hints at plain JavaScript', true, {}, ['index.js', 'types/index.d.ts'], false],
  ['checks plain JavaScript in a script', true, { verify: 'tsc -p .' }, ['index.js'], true],
  ['also covers TypeScript', true, {}, ['index.js', 'src/three-d.ts'], true],
  ['is for TypeScript', false, {}, ['src/parse.ts'], true],
])("a tsconfig.json that %s is one of the project's checks, or not", (_how, checkJs, scripts, paths, isCheck) => {
  const files = new Map([
    ['package.json', JSON.stringify({ scripts })],
    ['tsconfig.json', JSON.stringify({ compilerOptions: { checkJs } })],
    ...paths.map((path) => [path, ''] as const),
  ]);
  expect(Boolean(units.commands(files, '.', paths.slice(0, 1)).types)).toBe(isCheck);
});
