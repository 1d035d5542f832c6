import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { root, scratch } from './support/command.js';

// Its parser is not our compiler's. One that saw no imports would pass any source.
test('dependency-cruiser sees imports of types, re-exports and lazy imports', async () => {
  const cwd = scratch();
  const files = {
    'run/top.ts': 'export interface Top {}',
    'core/typed.ts': "import type { Top } from '../run/top.js';",
    'core/lazy.ts': "await import('../run/top.js');",
    'core/lost.ts': "import './nowhere.js';",
    'chain/a.ts': "export type { B } from './b.js';",
    'chain/b.ts': "import type { A } from './a.js';",
    'apps/fine.ts': "import '../run/top.js';",
    'stray/new.ts': "import '../run/top.js';",
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, 'src', path)), { recursive: true });
    writeFileSync(join(cwd, 'src', path), text);
  }
  const args = ['src', '--config', join(root, '.dependency-cruiser.cjs'), '--output-type', 'json'];
  const { stdout } = await execa(join(root, 'node_modules/.bin/depcruise'), args, { cwd });
  const violations: { rule: { name: string }; from: string }[] = JSON.parse(stdout).summary.violations;
  expect(violations.map(({ rule, from }) => `${from} ${rule.name}`).sort()).toEqual([
    'src/chain/a.ts circle',
    'src/core/lazy.ts core-imports-upward',
    'src/core/lost.ts unresolved',
    'src/core/typed.ts core-imports-upward',
    'src/stray/new.ts folder-has-no-place',
  ]);
});
