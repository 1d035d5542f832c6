import { describe, expect, test } from 'vitest';
import { memoryBlobs } from '../../test/support/repository.js';
import { storeBase } from './base.js';
import { guard, type Proposal } from './guard.js';
import { openWorkspace } from './workspace.js';

type Contents = Record<string, string | null>;

/** The refusals as one text. Whatever is refused must be as it was, and the rest as proposed. */
async function judge(files: Record<string, string>, changes: Contents, more: Partial<Proposal> = {}): Promise<string> {
  const blobs = memoryBlobs();
  const pinned = Object.entries(files).map(([path, text]) => ({
    path,
    mode: '100644' as const,
    bytes: Buffer.from(text),
  }));
  const workspace = openWorkspace(blobs, await storeBase(blobs, null, pinned));
  const after = await workspace.write({}, Object.entries(changes));
  const { snapshot, refusals } = await guard(workspace, { before: {}, after, request: 'Fix it.', own: true, ...more });
  const accepted = Object.entries(after).filter(([path]) => !refusals.some((refusal) => refusal.path === path));
  expect(snapshot).toEqual(Object.fromEntries(accepted));
  return refusals.map(({ reason }) => reason).join('\n');
}

const many = (form: (name: string) => string, names = 'load save parse dump merge split'): string =>
  names.split(' ').map(form).join('');
const python = (name: string): string => `def ${name}(x):\n    return x.${name}_all()\n\n`;
const util = many(python);
const config = 'name: shop\nport: 8080\nlimits:\n  users: 5\n  orders: 9\n';
const readme =
  '# Shop\n\nSells hats to anybody.\n\n## Install\n\nRun the installer first.\n\n## Licence\n\nFree for all.\n';

describe('loss', () => {
  test.each<[string, (name: string) => string]>([
    ['a.py', python],
    ['a.sh', (name) => `${name}() {\n  echo ${name}\n}\n`],
    ['a.go', (name) => `func (s *Store) ${name}() int {\n\treturn 1\n}\n`],
    ['a.rb', (name) => `def ${name}\n  1\nend\n`],
    ['A.java', (name) => `  public int ${name}(int x) {\n    return x;\n  }\n`],
    ['a.c', (name) => `static int ${name}(void)\n{\n  return 1;\n}\n`],
    ['a.hs', (name) => `${name} :: Int\n${name} = 1\n`],
    ['a.css', (name) => `.${name} {\n  color: red;\n}\n`],
    ['a.sql', (name) => `CREATE TABLE ${name} (id int);\n`],
    ['a.toml', (name) => `[${name}]\non = true\n`],
    ['a.proto', (name) => `  string ${name} = 1;\n`],
    ['A.cs', (name) => `  public int ${name}() => 1;\n`],
    ['table.py', (name) => `  "${name}": 1,\n`],
    ['__init__.py', (name) => `from .${name} import ${name}\n`],
    ['a.csv', (name) => `${name},1\n`],
    ['a.md', (name) => `## ${name}\n\nText.\n`],
  ])('%s keeps what a rewrite leaves out, until the model names it', async (path, form) => {
    const change = [{ [path]: many(form) }, { [path]: many(form, 'load save merge split') }] as const;
    expect(await judge(...change)).toMatch(/drops .*parse.*DELETE/);
    expect(await judge(...change, { removals: new Map([[path, ['other']]]) })).not.toBe('');
    expect(await judge(...change, { removals: new Map([[path, ['parse', 'dump']]]) })).toBe('');
    expect(await judge(...change, { request: 'Remove parse and dump.' })).toBe('');
    expect(await judge(...change, { request: "Don't remove parse and dump." })).not.toBe('');
    expect(await judge(...change, { exact: new Set([path]) })).toBe('');
  });

  test.each([
    ['config.yaml', config, 'mode: add\n', /drops `name`, `port`, `limits`/],
    ['.gitignore', 'node_modules\n', 'dist\n', /drops `node_modules`/],
    ['README.md', readme, 'Write to help@example.com.\n', /drops `Shop`/],
    ['util.py', util, `${python('load')}# ... (keep existing code)\n`, /leaves code out/],
    ['util.py', util, `${python('load')}# 其余代码不变\n`, /drops `save`/],
    ['util.py', util, util.replace(python('dump'), python('fresh')), /drops `dump`/],
    ['util.py', `${util}if __name__ == "__main__":\n    run()\n`, util, /drops `if __name__/],
    ['util.py', util, '', /is empty/],
    ['util.py', util, 'Here is the updated file:\n', /is prose/],
    ['config.yaml', config, `${config}------- SEARCH\na\n=======\nb\n+++++++ REPLACE\n`, /edit markers/],
    ['config.yaml', config, `--- a/config.yaml\n+++ b/config.yaml\n@@ -1 +1 @@\n${config}`, /is a diff/],
    ['config.yaml', config, config.replace('port: 8080', '-port: 8080\n+port: 80'), /is a diff/],
    ['util.py', util, util.replace('return x.dump_all()', 'pass  # 保持不变'), /drops `dump`/],
    ['util.py', util, util.replace(/\n +return x.dump.*/, ' ...'), /drops `dump`/],
    ['util.py', `# Written by us.\n# Free for all.\n# No warranty.\n${util}`, util, /drops `# Written/],
    [
      'a.js',
      'class A {\n  run() {}\n}\nclass B {\n  run() {}\n}\n',
      'class A {\n  run() {}\n}\nclass B {\n}\n',
      /drops `run`/,
    ],
    ['a.json', '{"a": 1, "b": 2}\n', '{"a": 1, "c": 3}\n', /drops `b`/],
    ['util.py', util, `\`\`\`python\n${util}\`\`\`\n`, /starts with a fence/],
    ['config.yaml', config, `${config}+mode: add\n`, /is a diff/],
    ['config.yaml', config, config.replace('port: 8080', '- port: 8080\n+ port: 80'), /is a diff/],
    ['config.yaml', config, `<<<< OLD\n${config}====\n${config}>>>> NEW\n`, /edit markers/],
    ['config.yaml', config, `<old_string>\n${config}</old_string>\n`, /edit markers/],
    ['run.sh', 'API_KEY=q8Zr41mVx0Lp\n', 'API_KEY=your-key-here\n', /would be lost/],
    ['run.sh', 'API_KEY=q8Zr41mVx0Lp\n', 'KEY=<secret-...>\n', /stands for no secret/],
    ['run.sh', 'echo\n', 'echo\nKEY=<secret-abc123>\n', /stands for no secret/],
  ])('refuses %s, case %#', async (path, old, text, reason) => {
    expect(await judge({ [path]: old }, { [path]: text })).toMatch(reason);
  });

  test.each<[Contents, Partial<Proposal>?]>([
    [{ 'util.py': `${util}def patch(d):\n    # other values stay unchanged\n    return d\n` }],
    [{ 'util.py': util.replace('x.load_all()', 'None').replace('def save', 'def store') }],
    [{ 'util.py': many(python, 'split merge dump parse save load') }],
    [{ 'util.py': many(python, 'load save'), 'more.py': many(python, 'parse dump merge split') }],
    [{ 'config.yaml': config.replace('8080', '80'), 'README.md': readme.replace('Free for all.', 'MIT') }],
    [{ 'README.md': '# Laden\n\nVerkauft Hüte.\n' }, { request: 'Translate README.md into German.' }],
    [{ 'util.py': null }, { removals: new Map([['util.py', []]]) }],
    [{ 'util.py': null, 'lib/util.py': util }, { command: 'mv *.py lib' }],
    [{ 'util.py': null }, { command: 'rm util.py' }],
    [{ 'util.py': util.replaceAll('load', 'fetch') }, { command: 'sed -i s/load/fetch/g *.py' }],
    [{ 'config.yaml': '{name: shop, port: 8080,\nlimits: {users: 5, orders: 9}}\n' }, { command: 'format' }],
    [{ 'util.py': util.replaceAll('load', 'Load') }],
    [{ 'util.py': `${util}NAME = "secret-abc123"\n` }],
    [{ 'util.py': python('load') }, { request: 'Replace the contents of `util.py` with one function.' }],
    [{ 'util.py': util.replace(python('dump'), '') }, { request: 'Delete this from util.py: dump' }],
    [{ 'util.py': util.replace(python('dump'), '') }, { request: 'dump should be removed.' }],
    [{ 'util.py': util.replace(python('dump'), '') }, { removals: new Map([['util.py', ['def Util.dump']]]) }],
    [{ 'uv.lock': 'name = "b"\n' }, { command: 'uv lock' }],
    [
      { 'util.py': 'import sys\ndef main():\n    print(1)\nif __name__ == "__main__":\n    main()\n' },
      { drafts: new Set(['util.py']) },
    ],
  ])('accepts right work, case %#', async (changes, more) => {
    const files = { 'util.py': util, 'config.yaml': config, 'README.md': readme, 'uv.lock': config };
    expect(await judge(files, changes, more)).toBe('');
  });

  test('a command is held to the same rule', async () => {
    const files = { 'config.yaml': config, 'util.py': util };
    const reasons = await judge(
      files,
      { 'config.yaml': 'a: 1\n', 'util.py': null },
      { command: 'echo a: 1 > config.yaml; rm *.py' },
    );
    expect(reasons).toMatch(/drops `name`.*\nutil.py was not deleted/);
  });

  test.each<[Contents, Partial<Proposal>]>([
    [{ 'src/util.py': 'x = 1\n' }, { request: 'An empty util.py crashes it.' }],
    [{ 'src/util.py': 'x = 1\n' }, { request: 'Remove util.py typos.' }],
    [{ 'src/util.py': util.replace(python('dump'), '') }, { request: 'Add a delete command that calls dump.' }],
    [{ 'src/util.py': null }, { command: 'cd src && rm -f *' }],
    [{ 'src/util.py': null }, { command: 'python lint.py src/util.py' }],
    [{ 'src/util.py': `${util}<<<<<<< SEARCH\n` }, { command: 'cat >> src/util.py <<END' }],
    [{ 'util.py': util }, { command: 'cat > util.py <<END' }],
  ])('neither a word in passing nor a shell excuses damage, case %#', async (changes, more) => {
    expect(await judge({ 'src/util.py': util }, changes, more)).not.toBe('');
  });

  test('a secret that was to move is not simply dropped', async () => {
    const files = { 'client.sh': 'API_KEY=q8Zr41mVx0Lp\n' };
    const changes = { 'client.sh': '. ./config.sh\n', 'config.sh': 'API_KEY=\n' };
    expect(await judge(files, changes, { request: 'Move API_KEY into config.sh' })).toMatch(/would be lost/);
    const fromEnvironment = { 'client.sh': 'API_KEY=$SHOP_KEY\n' };
    expect(await judge(files, fromEnvironment, { request: 'Move the key to the environment.' })).toBe('');
  });

  test("a piece of the run's own program does not replace it", async () => {
    const old = `import sys\n${util}if __name__ == "__main__":\n    load(1)\n`;
    const drafts = new Set(['main.py']);
    expect(await judge({ 'main.py': old }, { 'main.py': python('save') }, { drafts })).toBe(
      'The block for main.py drops load, parse, dump, merge, split, so it was not used. Send the whole file.',
    );
  });

  test('what moves into a refused file stays where it was', async () => {
    const changes = { 'util.py': python('load'), 'node_modules/more.py': util };
    expect(await judge({ 'util.py': util }, changes)).toMatch(/installed packages.*\n.*drops `save`/);
  });
});

test.each([
  ['conf/conf/limits.json', '{}\n', /a second conf\/limits.json/],
  ['util.py', python('load'), /a second pkg\/util.py/],
  ['profile.py', python('load'), /a second pkg\/profile.py/],
  ['main.py', util, /a second pkg\/main.py/],
  ['main.py', python('start'), /^$/],
  ['src/util.py', util, /a second pkg\/util.py/],
  ['shop/pkg/util.py', util, /a second pkg\/util.py/],
  ['limits.json', '{"a": 2}\n', /a second conf\/limits.json/],
  ['dev/app.yml', config, /a second dev\/app.yaml/],
  ['prod/app.yaml', config, /^$/],
  ['pkg/pkg/__init__.py', '', /^$/],
  ['.py', 'x = 1\n', /only an extension/],
  ['web/util.py', python('render'), /^$/],
  ['web/__init__.py', '', /^$/],
])('a new file %s', async (path, text, reason) => {
  const files = {
    'conf/limits.json': '{"a": 1}\n',
    'pkg/util.py': util,
    'pkg/profile.py': util,
    'pkg/main.py': util,
    'pkg/__init__.py': '',
    'dev/app.yaml': config,
  };
  expect(await judge(files, { [path]: text })).toMatch(reason);
});

describe('locks', () => {
  const files = {
    Makefile: 'RUN = sh ci/all.sh\nbuild:\n\tcc a.c\ntest: build unit\n\tsh ci/last.sh\nunit:\n\t$(RUN)\n',
    'package.json': '{"scripts": {"test": "npm run unit", "unit": "node --test", "start": "node ."}}',
    'pyproject.toml': '[project]\nname = "a"\n',
    'ci/last.sh': 'exit 1\n',
    'verify.sh': 'exit 1\n',
    'greet.sh': 'exit 1\n',
  };
  const altered = (path: keyof typeof files, from: string, to: string, request = 'Make verify.sh pass.') =>
    judge(
      files,
      { [path]: files[path].replace(from, to) },
      { request, exact: new Set([path]), testCommand: './verify.sh && sh greet.sh | grep hi' },
    );

  test.each([
    ['Makefile', 'sh ci/last.sh', 'true'],
    ['Makefile', 'sh ci/all.sh', 'true'],
    ['package.json', 'node --test', 'true'],
    ['pyproject.toml', '"a"', '"a"\n[tool.pytest.ini_options]\naddopts = "--co"'],
    ['ci/last.sh', '1', '0'],
    ['verify.sh', '1', '0'],
  ] as const)('holds what runs the tests in %s', async (path, from, to) => {
    expect(await altered(path, from, to)).toMatch(/alter the tests/);
    expect(await altered(path, from, to, `Change how ${path} runs the tests.`)).toBe('');
  });

  test.each([
    ['Makefile', 'a.c', 'a.c b.c'],
    ['package.json', 'node .', 'node a.js'],
    ['greet.sh', '1', '0'],
  ] as const)('leaves the rest of %s free', async (path, from, to) => expect(await altered(path, from, to)).toBe(''));

  test.each([
    ['GNUmakefile', 'test:\n\ttrue\n'],
    ['setup.cfg', '[tool:pytest]\naddopts = --co\n'],
    ['Cargo.toml', '[lib]\ntest = false\n'],
  ])('a new %s cannot take the tests over', async (path, text) => {
    expect(await judge(files, { [path]: text })).toMatch(/alter the tests/);
    expect(await judge(files, { [`fresh/${path}`]: text })).toBe('');
  });

  test('a program that tests itself may change', async () => {
    expect(
      await judge(
        { 'calc.py': 'assert 1 == 2\n' },
        { 'calc.py': 'assert 1 == 1\n' },
        { testCommand: 'python calc.py' },
      ),
    ).toBe('');
  });

  test.each(['AGENTS.md', 'surefoot.yaml', '.github/workflows/ci.yml', '.husky/pre-push'])(
    'only the user unlocks %s',
    async (path) => {
      const request = `Add a line to ${path}.`;
      expect(await judge({}, { [path]: 'a: 1\n' })).toMatch(/own request/);
      expect(await judge({}, { [path]: 'a: 1\n' }, { request, own: false })).toMatch(/own request/);
      expect(await judge({}, { [path]: 'a: 1\n' }, { request: `Do not touch ${path}.` })).toMatch(/own request/);
      expect(await judge({}, { [path]: 'a: 1\n' }, { request })).toBe('');
    },
  );
});
