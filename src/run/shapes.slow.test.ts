import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { doubling } from '../../test/support/doubler.js';
import { file, team } from '../../test/support/team.js';

const unitTest = (module: string, checks: string): string =>
  file(
    `tests/test_${module}.py`,
    `import unittest\nfrom ${module} import twice\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(${checks})`,
  );

test('a library gets unit tests and no main.py', async () => {
  const run = team({
    'unit-tests': unitTest('numbers2', 'twice(2), 4'),
    review: '<INFO> Finished',
    write: file('numbers2.py', 'def twice(n):\n    return n * 2'),
  });
  const { verdict } = await run.build('Write a Python library `numbers2.py` with a function twice(n).');
  expect([verdict, existsSync(join(run.out, 'main.py'))]).toEqual(['passed', false]);
});

test('a package is started as its example shows', async () => {
  const run = team({
    cases: '<INFO> None',
    review: '<INFO> Finished',
    write:
      file('calc/__init__.py', '') +
      file('calc/core.py', 'def twice(n):\n    return n * 2') +
      file('calc/__main__.py', 'import sys\nfrom .core import twice\nprint(twice(int(sys.argv[1])))'),
  });
  const { verdict, report } = await run.build(
    'A package that doubles its argument.\n\n    $ python -m calc 3\n    6\n',
  );
  expect([verdict, report?.commands.run]).toEqual(['passed', 'python3 -m calc 3']);
});

test("a revision that breaks the Programmer's own test is not delivered", async () => {
  const program = (body: string): string =>
    file(
      'main.py',
      `import sys\ndef twice(n):\n    return ${body}\nif __name__ == "__main__":\n    print(twice(int(sys.argv[1])))`,
    );
  const run = team({
    cases: '<INFO> None',
    dispute: 'KEEP',
    '/review/': '- main.py:3: use a power',
    'revise|fix': program('n ** 2'),
    write: program('n * 2') + unitTest('main', 'twice(5), 10'),
  });
  expect((await run.build(doubling)).report?.reason).toMatch(/^1 finding of the review is open/);
  expect(run.read('main.py')).toContain('n * 2');
});
