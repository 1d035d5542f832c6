import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));
const folders = `cli studio integrations cluster eval run chain steps dialogue retrieval experience uncertainty verify
  languages models sandbox workspace store core`.split(/\s+/);
const forms = {
  value: (path: string) => `export { a } from '${path}';`,
  type: (path: string) => `import type { A } from '${path}';\nexport type B = A;`,
  lazy: (path: string) => `export const a = import('${path}');`,
  'deep/value': (path: string) => `export { a } from '../${path}';`,
};

test('the linter refuses every import up the list of folders, and none down it', () => {
  const dir = mkdtempSync(join(tmpdir(), 'surefoot-imports-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const { $schema: _schema, vcs: _vcs, ...config } = JSON.parse(readFileSync(join(root, 'biome.json'), 'utf8'));
  writeFileSync(join(dir, 'biome.json'), JSON.stringify(config));
  const upward: string[] = [];
  for (const [at, from] of folders.entries()) {
    for (const [form, write] of Object.entries(forms)) {
      const file = `src/${from}/${form}.ts`;
      mkdirSync(dirname(join(dir, file)), { recursive: true });
      const lines = folders.map((to) =>
        write(`../${to}/a.js`)
          .replace('\n', ' ')
          .replace(/\b[aAB]\b(?!\.js)/g, `$&_${to}`),
      );
      writeFileSync(join(dir, file), lines.join('\n'));
      upward.push(...folders.slice(0, at).map((_, line) => `${file}:${line + 1}`));
    }
  }

  const args = ['lint', '--reporter=github', '--max-diagnostics=none', 'src'];
  const { status, stdout } = spawnSync(join(root, 'node_modules/.bin/biome'), args, { cwd: dir, encoding: 'utf8' });
  const refused = [
    ...stdout.matchAll(/^::error title=lint\/style\/noRestrictedImports,file=.*?(src\/[^,]+),line=(\d+)/gm),
  ];
  expect(refused.map(([, file, line]) => `${file}:${line}`).sort()).toEqual(upward.sort());
  expect(status).toBe(1);
});

test('every folder of src has a place in the list', () => {
  const found = readdirSync(join(root, 'src'), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders).toEqual(expect.arrayContaining(found.map(({ name }) => name)));
});
