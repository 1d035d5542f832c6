import { rm } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { openBench } from '../../test/support/languages.js';

const absent = 'surefoot-no-such-package-7f3a';

test.each([
  {
    bench: await openBench('python'),
    name: 'flask',
    entry: 'main.py',
    code: 'import flask\nprint(callable(flask.Flask))',
    out: 'True\n',
  },
  {
    bench: await openBench('typescript'),
    name: 'express',
    entry: 'main.ts',
    code: 'import e from "express";\nconsole.log(typeof e);',
    out: 'function\n',
  },
])(
  '$name is installed, imported in the box, and restored when the cache is lost',
  async ({ bench, name, entry, code, out }) => {
    const packages = await bench.install([name, absent, '--help']);
    expect(packages).toMatchObject([
      { status: 'installed', version: expect.stringMatching(/^\d+\./) },
      { status: 'unknown' },
      { status: 'unknown' },
    ]);
    for (let round = 0; round < 2; round++) {
      const made = await bench.project({ [entry]: code }, packages);
      const boxes = await Promise.all([bench.box(made), bench.box(made)]);
      for (const box of boxes)
        expect(await box.run({ argv: bench.toolchain.start(made)! })).toMatchObject({ stdout: out, stderr: '' });
      await rm(bench.cacheDir, { recursive: true });
    }
  },
);
