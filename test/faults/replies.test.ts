import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { desk } from '../support/desk.js';
import { edit, repository } from '../support/repository.js';

const F = '```';
const fence = (body: string, tag = ''): string => `${F}${tag}\n${body}${F}\n`;
const project = {
  'README.md': '# Shop\n\nIt sells tea.\n',
  '.gitignore': 'build\ncache\n',
  'config.yaml': 'name: shop\nport: 80\n',
  'run.sh': 'echo new\n',
  'old scripts/run.sh': 'echo old\n',
  'app/page.js': 'export const title = "Home";\n',
  'app/(shop)/page.js': 'export const title = "Home";\n',
  'my notes.txt': 'one\n',
  deploy: 'echo one\n',
  'about.rst': 'Shop\n\nLicense\n=======\nMIT\n',
  'test_shop.py': 'def test_add():\n    assert 1 + 1 == 2\n',
};

/** Changes the project with a Programmer who has no tools, and always gives this reply. */
async function change(reply: string, request = `Update ${Object.keys(project).slice(0, -1).join(', ')}.`) {
  const repo = repository(project);
  const { run, model, server } = await desk(({ messages }) => {
    const prompt = JSON.stringify(messages);
    return prompt.includes('Find the files') ? `DONE ${Object.keys(project).join(' ')}` : reply;
  });
  const skipped = ['--skip', 'spec,failing-test,inspection'];
  const { stdout, stderr } = await run(
    ['change', request, '--repo', repo.dir, '--apply', '--effort', 'low', ...skipped, ...model],
    { env: { SUREFOOT_TOOLS: 'false' } },
  );
  const paths = repo.git('ls-files', '-z', '--modified', '--others').split('\0').filter(Boolean);
  return {
    changed: Object.fromEntries(paths.map((path) => [path, repo.read(path)])),
    heard: JSON.stringify(server.requests),
    told: stdout + stderr,
  };
}

const twice = (body: string): string => `${body}${body.replace(/^\w+/, 'more')}`;

test.each([
  [
    'a folder with a space',
    `old scripts/run.sh\n${fence('echo old\necho er\n', 'sh')}`,
    { 'old scripts/run.sh': 'echo old\necho er\n' },
  ],
  [
    'a folder in parentheses',
    edit('app/(shop)/page.js', project['app/page.js'].trim(), 'export const title = "Tea";'),
    { 'app/(shop)/page.js': 'export const title = "Tea";\n' },
  ],
  [
    'names with a space or no extension',
    `my notes.txt\n${fence(twice('one\n'))}\ndocs/Read Me.md\n${fence('# Read\n', 'markdown')}\ndeploy\n${fence('echo one\necho two\n', 'sh')}`,
    { 'my notes.txt': 'one\nmore\n', 'docs/Read Me.md': '# Read\n', deploy: 'echo one\necho two\n' },
  ],
  [
    'an underline in the SEARCH text',
    edit('about.rst', 'License\n=======\nMIT', 'License\n=======\nBSD'),
    { 'about.rst': 'Shop\n\nLicense\n=======\nBSD\n' },
  ],
  [
    'other edit markers',
    `config.yaml\n${fence('------- SEARCH\nport: 80\n=======\nport: 81\n+++++++ REPLACE\n', 'yaml')}`,
    { 'config.yaml': 'name: shop\nport: 81\n' },
  ],
  [
    'a YAML file that holds a fence',
    `config.yaml\n${fence(`name: shop\nhelp: |\n  ${F}\n  run\n  ${F}\nport: 80\n`, 'yaml')}`,
    { 'config.yaml': `name: shop\nhelp: |\n  ${F}\n  run\n  ${F}\nport: 80\n` },
  ],
  [
    'a text file that holds a fence',
    `my notes.txt\n${fence(`one\nRun:\n${F}\nrun\n${F}\ntwo\n`)}`,
    { 'my notes.txt': `one\nRun:\n${F}\nrun\n${F}\ntwo\n` },
  ],
  [
    'a draft between [THINK] tags',
    `[THINK]\nrun.sh\n${fence('echo new\necho no\n')}[/THINK]\nmy notes.txt\n${fence(twice('one\n'))}`,
    { 'my notes.txt': 'one\nmore\n' },
  ],
])('a reply with %s is applied as meant', async (_name, reply, files) => {
  expect((await change(reply)).changed).toEqual(files);
});

test.each([
  ...['config.yaml', 'README.md', '.gitignore'].map((path) => [
    `a line for ${path}`,
    `Also add this line to \`${path}\`:\n${fence('mode: add\n')}`,
    `A block was not used for ${path}`,
  ]),
  [
    'a question and a snippet',
    `Which address do you mean? Such as:\n${fence('## Support\n\nhelp@example.com\n', 'markdown')}`,
    'has no file name',
  ],
  [
    'a unified diff',
    `config.yaml\n${fence('--- a/config.yaml\n+++ b/config.yaml\n@@ -2 +2 @@\n-port: 80\n+port: 81\n', 'yaml')}`,
    'is a diff',
  ],
])('a reply with %s changes nothing, and the model and the user hear why', async (_name, reply, reason) => {
  const { changed, heard, told } = await change(reply, 'Update README.md with our support address, and config.yaml');
  expect(changed).toEqual({});
  expect(heard).toContain(reason);
  expect(told.replace(/\s+/g, ' ')).toContain(reason);
});

test('a reply that holds only a test file never becomes the README', async () => {
  const reply = `I renamed it.\n\nThe test follows.\n\ntest_shop.py\n${fence('def test_plus():\n    assert 1 + 1 == 2\n', 'python')}`;
  const { changed } = await change(reply, 'Rename add to plus everywhere (source, tests, README.md)');
  expect(Object.keys(changed).filter((path) => path !== 'test_shop.py')).toEqual([]);
});

const [main, calc] = ['from calc import add\nprint(add(3, 4))\n', 'def add(a, b):\n    return a + b\n'];

test.each([
  [
    'labels with a role',
    `**Main File: main.py**\nIt starts the program.\n${fence(main, 'python')}\n**Helper File: calc.py**\nThis file is used by main.py.\n${fence(calc, 'python')}`,
    { 'calc.py': calc, 'main.py': main },
  ],
  [
    'the name as the first line of a bash fence',
    fence('main.py\nprint(3 + 4)\n', 'bash'),
    { 'main.py': 'print(3 + 4)\n' },
  ],
])('a build reads %s', async (_name, reply, files) => {
  const { build, cwd } = await desk(() => reply);
  const { code } = await build(['Write main.py.\n\n$ python main.py\n7', '--out', 'out']);
  const written = readdirSync(join(cwd, 'out')).filter((path) => path.endsWith('.py'));
  expect(Object.fromEntries(written.map((path) => [path, readFileSync(join(cwd, 'out', path), 'utf8')]))).toEqual(
    files,
  );
  expect(code).toBe(0);
});
