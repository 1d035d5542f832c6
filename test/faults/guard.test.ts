import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { desk, program } from '../support/desk.js';
import { edit, repository } from '../support/repository.js';
import { file } from '../support/team.js';

type Repo = ReturnType<typeof repository>;

/** A change whose model gives this reply whatever it is asked. */
async function change(repo: Repo, request: string, reply: string | ((prompt: string) => string), ...flags: string[]) {
  const { run, model, server } = await desk((body) =>
    typeof reply === 'string' ? reply : reply(JSON.stringify(body.messages)),
  );
  const args = ['change', request, '--repo', repo.dir, '--chain', 'change-single', '--json', ...model, ...flags];
  const { stdout, stderr } = await run(args);
  const result = JSON.parse(stdout);
  expect(result.report, stderr).toBeTruthy();
  const refused = JSON.stringify(result.report.refused ?? []);
  return {
    ...result.report,
    refused,
    prompts: JSON.stringify(server.requests),
    shown: () => run(['show', result.run]),
  };
}

const functions = (count: number, form: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => form(n)).join('');
const shell = (n: number): string => `step${n}() {\n  echo ${n}\n}\n`;
const python = (n: number): string => `def step${n}():\n    return ${n}\n`;
const project = {
  'config.yaml': 'name: shop\nport: 8080\n',
  'README.md': '# Shop\n\nSells hats.\n',
  '.gitignore': 'local.json\n',
  'lib.sh': functions(31, shell),
  'pkg/util.py': functions(6, python),
  'conf/limits.json': '{"users": 5}\n',
  Makefile: 'test:\n\tsh check.sh\n',
  'check.sh': 'exit 0\n',
};

test.each([
  ['config.yaml', 'mode: add', /drops `name`, `port`/],
  ['README.md', 'Write to us.', /drops `Shop`/],
  ['config.yaml', `mode: a\n\`\`\`\n${edit('config.yaml', 'mode: a', 'mode: b').slice(0, -4)}`, /drops `name`/],
  ['.gitignore', 'dist', /drops `local.json`/],
  ['lib.sh', shell(0), /drops `step1`/],
  ['pkg/util.py', `${python(0)}# ... (keep existing code)`, /leaves code out/],
  ['pkg/util.py', functions(4, python), /drops `step4`, `step5`/],
  ['conf/conf/limits.json', '{"users": 6}', /conf\/limits.json/],
  ['util.py', functions(7, python), /pkg\/util.py/],
  ['.py', 'x = 1', /only an extension|no file name|was not used/],
  ['local.json', '{}', /ignored/],
  ['Makefile', 'test:\n\ttrue', /alter the tests/],
  ['check.sh', 'true', /alter the tests/],
])('a block for %s damages nothing, and the user hears why (%#)', async (path, text, reason) => {
  const repo = repository(project);
  repo.write({ 'local.json': '{"mine": true}\n' });
  const before = repo.state();
  const report = await change(repo, 'Add a mode.', file(path, text), '--apply');
  expect([report.change.files, report.refused]).toEqual([[], expect.stringMatching(reason)]);
  expect(repo.state()).toEqual(before);
});

test('a comment that sounds like an elision, and a deletion that is named, go through', async () => {
  const repo = repository(project);
  const util = `${project['pkg/util.py']}def patch(d):\n    # other values stay unchanged\n    return d\n`;
  await change(
    repo,
    'Add patch.',
    `${file('pkg/util.py', util)}${file('lib.sh', functions(30, shell))}\nDELETE lib.sh: step30\n`,
    '--apply',
  );
  expect([repo.read('pkg/util.py'), repo.read('lib.sh')]).toEqual([util, functions(30, shell)]);
});

test('a secret that moves to another file is restored there', async () => {
  const key = 'q8Zr41mVx0LpT7wYc2Nd';
  const repo = repository({ 'client.sh': `API_KEY="${key}"\necho ready\n`, 'config.sh': 'HOST=a\n' });
  const reply = (prompt: string): string =>
    file('config.sh', `HOST=a\nK=${/<secret-\w+>/.exec(prompt)?.[0]}`) + file('client.sh', '. ./config.sh\necho ready');
  const { prompts } = await change(repo, 'Move API_KEY from client.sh into config.sh', reply, '--apply');
  expect([repo.read('config.sh'), prompts.includes(key)]).toEqual([`HOST=a\nK=${key}\n`, false]);
});

test("a password that a role makes up runs in its box as written, and the user's stays masked", async () => {
  const repo = repository({ 'client.sh': 'PASSWORD="Users-own77"\n' });
  const calls = [
    { name: 'write', arguments: { path: 'test_in.py', content: 'PASSWORD = "Made-up99"\nprint(PASSWORD[::-1])\n' } },
    {
      name: 'run',
      arguments: { command: 'python3 test_in.py; cat test_in.py; echo Users-own77 >/dev/null; rev client.sh' },
    },
  ];
  const told: unknown[] = [];
  const { run, model } = await desk(({ messages, tools }) => {
    told.push(...messages.filter(({ role }) => role === 'tool'));
    return tools && told.length === 0 ? { calls } : '<INFO> Finished';
  });
  await run(['verify', 'It logs in.', '--repo', repo.dir, ...model]);
  expect(JSON.stringify(told)).toMatch(/99pu-edaM.*Made-up99.*-terces</);
  expect(JSON.stringify(told)).not.toContain('77nwo');
});

test.each([
  ['Latin-1', 'caf\xe9'],
  ['GBK', '\xd6\xd0\xce\xc4\x81\x40'],
])('a file in %s is changed with its other bytes kept', async (_name, word) => {
  const content = (value: number) => Buffer.from(`# ${word}\r\nx=${value}\r\n`, 'latin1');
  const repo = repository({ 'old.sh': content(1) });
  for (const reply of [file('old.sh', '# cafe\nx=2'), edit('old.sh', 'x=1', 'x=2 # 二')])
    expect((await change(repo, 'Set x to 2.', reply, '--apply')).refused).toMatch(/legacy encoding/);
  await change(repo, 'Set x to 2.', edit('old.sh', 'x=1', 'x=2'), '--apply');
  expect(readFileSync(join(repo.dir, 'old.sh'))).toEqual(content(2));
});

test('review --strict does not say that a broken file in Latin-1 parses', async () => {
  const repo = repository({ 'old.py': Buffer.from('# coding: latin-1\nx = "caf\xe9"\n', 'latin1') });
  repo.write({ 'old.py': Buffer.from('# coding: latin-1\nx = ("caf\xe9"\n', 'latin1') });
  repo.git('add', '.');
  const { run, model } = await desk(() => '<INFO> Finished');
  const { code, stdout } = await run(['review', '--repo', repo.dir, '--strict', '--json', ...model]);
  expect(JSON.parse(stdout).report.checks).toContainEqual(expect.objectContaining({ kind: 'syntax', status: 'fail' }));
  expect(code).toBe(1);
});

test('build --path sends no private file, and keeps what a rewrite leaves out', async () => {
  const repo = repository({ 'main.py': functions(6, python) });
  repo.write({ 'salaries.csv': 'planted\n', '.env': 'A=planted\n' });
  const { build, server } = await desk(() => program(`${python(0)}print(step0())`));
  const { stdout } = await build(['Print the first step.', '--path', repo.dir, '--out', 'out', '--json']);
  expect(JSON.stringify(server.requests)).not.toContain('planted');
  expect(stdout).toContain('drops `step1`');
});

test('a file in UTF-16 keeps its bytes, and is named as unread', async () => {
  const repo = repository({ 'old.ps1': Buffer.from('\ufeff$x = 1\n', 'utf16le'), 'new.sh': 'y=1\n' });
  const before = repo.state();
  const report = await change(repo, 'Set x to 2.', file('old.ps1', '$x = 2'), '--apply');
  expect(report.change.remarks).toEqual(['old.ps1 is not UTF-8 text, so no model has read it.']);
  expect(repo.state()).toEqual(before);
});

test('private files and secrets reach no prompt, sandbox or branch, and what was taken is named', async () => {
  const repo = repository({
    '.gitignore': '_version.py\ngen/\n',
    'run.sh': 'echo hullo\nexport DB_PASSWORD=planted1234\n',
    'deploy.yaml': 'AWS_SECRET_ACCESS_KEY: plantedXUtnFEMI/K7MDENG/bPxRfiCYzzzzzzzzz\n',
    'credentials.csv': 'planted\n',
    'secrets.prod.yaml': 'a: planted\n',
  });
  repo.write({ 'passwords.txt': 'planted', 'salaries.csv': 'planted', 'rates.csv': 'a,7\n', 'new.sh': 'true\n' });
  repo.write({ '_version.py': 'v = 1\n', 'gen/api.py': 'v = 1\n', 'gen/dump.csv': 'planted' });
  const box = 'test -f _version.py -a -f gen/api.py -a -f rates.csv -a ! -e salaries.csv -a ! -e gen/dump.csv';
  const report = await change(
    repo,
    'Greet right in run.sh; see rates.csv.',
    edit('run.sh', 'echo hullo', 'echo hello'),
    '--test-cmd',
    box,
  );

  expect(report.prompts).toMatch(/AWS_SECRET_ACCESS_KEY: <secret-/);
  expect(report.prompts).toContain('a,7');
  expect(report.prompts).not.toMatch(/planted|salaries/);
  expect(report.checks).toContainEqual(expect.objectContaining({ kind: 'command', status: 'pass' }));
  expect(repo.git('diff', '--name-only', 'main', report.change.branch.name)).toBe('new.sh\nrun.sh\n');
  expect(report.change.taken).toEqual(['new.sh', 'rates.csv']);
  expect((await report.shown()).stdout).toContain('uncommitted work: new.sh, rates.csv');
});

test.each([true, false])('a file is not named by a word that happens to be its name (in git: %s)', async (inGit) => {
  const repo = repository({ 'run.sh': 'echo hullo\n' }, inGit);
  repo.write({ 'salaries.csv': 'planted\n', notes: 'planted\n' });
  const report = await change(repo, 'Print the notes and the salaries.', edit('run.sh', 'echo hullo', 'echo notes'));
  expect([report.prompts.includes('planted'), report.change.remarks]).toEqual([
    false,
    [expect.stringMatching(/left out/)],
  ]);
});

test('outside git, a file that is not source is read only if the code names it', async () => {
  const named = { 'greeting.yaml': 'word: howdy\n', 'rates.csv': 'planted\n', 'locales/de.json': '"planted"\n' };
  const script = 'cat greeting.yaml rates.csv "locales/$1.json"\necho hullo "notes"\n';
  const repo = repository({ 'run.sh': script, 'README.md': 'See diary.md.\n', ...named }, false);
  const others = ['notes.txt', 'diary.md', 'budget.json', 'notes/doctor.txt'];
  repo.write(Object.fromEntries([...others, 'expected.txt'].map((path) => [path, 'planted\n'])));
  const box = `ls ${Object.keys(named).join(' ')} && test -f expected.txt && ! find . | grep -E 'notes|diary|budget'`;
  const report = await change(
    repo,
    'Greet right.',
    edit('run.sh', 'echo hullo "notes"', 'echo hello'),
    '--test-cmd',
    box,
  );

  expect([report.prompts.includes('howdy'), report.prompts.includes('planted')]).toEqual([true, false]);
  expect(report.checks).toContainEqual(expect.objectContaining({ kind: 'command', status: 'pass' }));
  expect(report.change.remarks).toEqual([expect.stringContaining('left out (4)')]);
});

test('two unfinished builds with the same opening words each deliver', async () => {
  let refusing = true;
  const { build, run } = await desk(() =>
    refusing ? { status: 401, body: { error: { message: 'No.' } } } : program('print(1)'),
  );
  const started = [];
  for (const ending of ['once', 'twice'])
    started.push(JSON.parse((await build([`Print one small number, ${ending}.`, '--json'])).stdout));
  refusing = false;
  expect(started[0].out).not.toBe(started[1].out);
  for (const { run: id } of started) expect((await run(['resume', id])).code).toBe(0);
});
