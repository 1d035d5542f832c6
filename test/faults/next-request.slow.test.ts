import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withStore } from '../../src/run/host.js';
import { change } from '../../src/run/start/change.js';
import { wholeProject } from '../../src/run/turns.js';
import { registry } from '../programs/registry.js';
import { edit, repository } from '../support/repository.js';
import { file, team } from '../support/team.js';

const example = (args: string, output: string): string => `\n\n\`\`\`\n$ python main.py ${args}\n${output}\n\`\`\`\n`;
const main = file(
  'main.py',
  'import sys\nfrom ops import OPS\n\nprint(OPS[sys.argv[1]](int(sys.argv[2]), int(sys.argv[3])))',
);
const ops = (...entries: string[]): string =>
  file('ops.py', `OPS = {\n${entries.map((entry) => `    ${entry},\n`).join('')}}`);
const [add, mul, sub] = ['"add": lambda a, b: a + b', '"mul": lambda a, b: a * b', '"sub": lambda a, b: a - b'];

test('a program grows over requests: one that breaks an older feature is caught, and the whole passes its tests elsewhere', async () => {
  let code = main + ops(add);
  const crew = team({ '': () => code }, { strength: 'weak' });
  const settings = { effort: 'low' };
  const next = (after: string, request: string, reply: string) => {
    code = reply;
    return change(request, { ...crew.options({ settings }), after });
  };
  const built = await crew.build(`Write main.py, which adds.${example('add 3 4', '7')}`, {
    settings: { chain: 'single' },
  });
  const second = await next(built.run, `Let it multiply.${example('mul 3 4', '12')}`, ops(add, mul));
  expect(second.report?.change?.commit, second.report?.reason).toBeTruthy();

  const subtract = `Let it subtract.${example('sub 7 4', '3')}`;
  const broken = await next(second.run, subtract, ops(add, mul.replace('*', '**'), sub));
  expect([broken.verdict, crew.read('ops.py').includes('sub')]).toEqual(['failed', false]);

  expect(second.report?.earlier).toMatchObject([{ status: 'holds' }]);
  expect(broken.report?.reason).toMatch(/^It breaks what was asked for earlier: “Let it multiply/);

  const reversed = await next(
    broken.run,
    `Now add joins the digits.${example('add 3 4', '34')}`,
    ops('"add": lambda a, b: f"{a}{b}"', mul),
  );
  expect(reversed.report?.change?.commit, reversed.report?.reason).toBeTruthy();

  const files = await withStore(crew, (store) => wholeProject(store, reversed.run));
  const { dir } = repository(Object.fromEntries(files.map(({ path, bytes }) => [path, bytes])), false);
  expect(execSync(`${built.report?.commands.test} 2>&1`, { cwd: dir, encoding: 'utf8' })).toMatch(/Ran 2 tests.*OK/s);
});

test('the next request has the packages that were agreed to, with nobody there to ask again', async () => {
  const program = (end: string) =>
    file('main.js', `const loud = require('shout');\nconsole.log(loud(process.argv[2])${end});`);
  const shouts = (word: string, output: string) =>
    `Shout, in JavaScript.\n\n\`\`\`\n$ node main.js ${word}\n${output}\n\`\`\`\n`;
  const crew = team({ '': [program(''), program(".replace('X', 'Y')")] });
  await registry(crew.cwd);
  const built = await crew.build(shouts('hi', 'HI'), { settings: { chain: 'single' }, consent: async () => true });
  const { report } = await change(shouts('x', 'Y'), {
    ...crew.options({ settings: { chain: 'change-single' } }),
    after: built.run,
  });
  expect(report?.checks.filter(({ status }) => status !== 'pass')).toEqual([]);
  expect(report?.packages).toMatchObject([{ name: 'shout', status: 'installed' }]);
});

test.each(['Assumption', 'Part'])(
  'a request that replaces the %s of an old test may change or drop it',
  async (what) => {
    const tests = (body: string) =>
      `const test = require('node:test');\ntest('loads', () => require('./word.js'));\n${body}`;
    const speaks = (word: string) =>
      `test('speaks', () => require('node:assert').equal(require('./word.js'), '${word}'));\n`;
    const item =
      what === 'Part'
        ? '## Behaviours\n1. English.\n   - Test: word.test.js::speaks'
        : '## Behaviours\n1. It greets.\n## Assumptions\n- English.';
    const { dir, read } = repository({
      'SPEC.md': `<!-- surefoot spec -->\n${item}\n`,
      'word.js': "module.exports = 'hello';\n",
      'word.test.js': tests(speaks('hello')),
    });
    const now = what === 'Part' ? '' : speaks('salut');
    const crew = team({
      spec: `## Behaviours\n- Speak French.\n## Replaces\n- ${what} 1: Speak French.`,
      '': `${file('word.js', "module.exports = 'salut';")}\n${edit('word.test.js', speaks('hello').trim(), now.trim())}`,
    });
    const settings = { effort: 'low', skip: ['reproducing', 'reviewing'], challengeTime: '1s' };
    const { report } = await change('Speak French.', { ...crew.options({ settings }), repo: dir, apply: true });
    expect(read('word.test.js').trim(), report?.reason).toBe(tests(now).trim());
  },
);
