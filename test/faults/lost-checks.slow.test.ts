import { expect, test } from 'vitest';
import type { Report } from '../../src/core/result.js';
import { registry } from '../programs/registry.js';
import { desk, program } from '../support/desk.js';
import { lacksBrowser } from '../support/lacking.js';
import type { Scripted } from '../support/openai-server.js';
import { repository } from '../support/repository.js';
import { file } from '../support/team.js';

/** The first reply whose words are in the prompt is given. */
async function served(script: [words: string, reply: string | Scripted][]) {
  const at = await desk(({ messages }) => {
    const prompt = messages.map(({ content }) => JSON.stringify(content)).join('\n');
    return script.find(([words]) => prompt.includes(words))?.[1] ?? '<INFO> Finished';
  });
  async function report(...args: string[]): Promise<Report> {
    const { stdout, stderr } = await at.run([...args, ...at.model, '--json']);
    expect(JSON.parse(stdout).stop, stderr).toBeNull();
    return JSON.parse(stdout).report;
  }
  return { ...at, report };
}
const single = ['--chain', 'change-single'];

test.skipIf(await lacksBrowser())(
  'a page in a UMD wrapper has no error, its .cjs test is run, and a finding keeps its part from being confirmed',
  async () => {
    const page =
      file(
        'index.html',
        '<!DOCTYPE html>\n<output>0</output>\n<script src="count.js"></script>\n<script>Game</script>',
      ) + file('count.js', '(function (root) {\n  root.Game = { plus: (shown) => shown + 1 };\n})(this);');
    const logic = `require('node:test')('[1] loads', () => require('node:assert').ok(require('../count.js').Game));`;
    const { report } = await served([
      ['<text>', '## Behaviours\n- A web page on which Plus adds one to a counter.'],
      ['Write tests that use it', file('test/logic.test.cjs', logic)],
      ['Review the program', 'PART 1: present, checked by probe:start\n- count.js:2: Plus gives "01".'],
      ['', page],
    ]);
    const { verdict, reason, parts, checks } = await report(
      ...['build', 'A web page on which Plus adds one to a counter.', '--skip', 'plan,art,manual'],
    );
    expect(checks.filter(({ status }) => status !== 'pass')).toEqual([]);
    expect(checks.map(({ id }) => id)).toContain('test:test/logic.test.cjs::[1] loads');
    expect([verdict, reason, parts[0]?.status]).toEqual(['unproven', expect.stringContaining('finding'), 'untested']);
  },
);

const notes = `from http.server import *
import os
notes = {"/1": "ada"}

class Notes(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path in ["/", *notes] else 404)
        self.end_headers()

    def do_DELETE(self):
        self.send_response(204 if self.headers["User"] and notes.pop(self.path) else 403)
        self.end_headers()

HTTPServer(("127.0.0.1", int(os.environ.get("PORT", 8000))), Notes).serve_forever()`;
const asBob = `import http.client, os, subprocess, sys, time

def test_part_1_another_user():
    server = subprocess.Popen([sys.executable, "main.py"], env={**os.environ, "PORT": "8123"})
    try:
        while (connection := http.client.HTTPConnection("127.0.0.1", 8123)):
            try:
                connection.request("DELETE", "/1", headers={"User": "bob"})
                break
            except ConnectionRefusedError:
                time.sleep(0.1)
        assert connection.getresponse().status == 403
    finally:
        server.kill()`;

test("a server on which users delete each other's notes is tested, and fails", async () => {
  const requirement = 'A Python HTTP server on port 8000 where only its owner can delete a note.';
  const { report } = await served([
    ['<text>', `## Behaviours\n- ${requirement}`],
    ['These tests fail', 'KEEP'],
    ['Write tests that use it', file('tests/test_notes.py', asBob)],
    ['', program(notes)],
  ]);
  const { verdict, reason } = await report('build', requirement, '--effort', 'low');
  expect([verdict, reason]).toEqual(['failed', expect.stringContaining('another_user')]);
});

test('a test whose title holds "and" confirms the part that it is cited for', async () => {
  const library = 'exports.add = (a, b) => {\n  return a + b;\n};\nexports.zero = () => 0;\n';
  const tests = `const test = require('node:test');\nconst { equal } = require('node:assert');
test('adds one and two', () => equal(require('../calc.js').add(1, 2), 3));`;
  const { report } = await served([
    ['<text>', '## Behaviours\n- It adds numbers.\n- It gives zero.'],
    ['to find out', file('test/calc.test.js', tests)],
    ['', 'PART 1: present, checked by test:test/calc.test.js::adds one and two\n<INFO> Finished'],
  ]);
  const repo = repository({ 'calc.js': library });
  const { parts } = await report('verify', 'It adds numbers. It gives zero.', '--repo', repo.dir);
  expect(parts[0]).toMatchObject({ status: 'confirmed', checks: ['test:test/calc.test.js::adds one and two'] });
});

const calc = (name: string) => ({
  'calc.py': `def ${name}(a, b):\n    return a + b\n`,
  'test_calc.py': `import unittest\nfrom calc import ${name}\n\n\nclass T(unittest.TestCase):\n    def test_sum(self):\n        self.assertEqual(${name}(1, 2), 3)\n`,
  'README.md': `# Calc\n\nCall ${name}.\n`,
});

test('a rename in the source, the tests and the README reaches all three', async () => {
  const repo = repository(calc('add'));
  const { report } = await served([
    [
      '',
      Object.entries(calc('plus'))
        .map(([path, text]) => file(path, text))
        .join(''),
    ],
  ]);
  await report(
    'change',
    'Rename add to plus everywhere (source, tests, README)',
    '--repo',
    repo.dir,
    '--apply',
    ...single,
  );
  expect(Object.keys(calc('plus')).map(repo.read)).toEqual(Object.values(calc('plus')));
});

test('an exit at import does not make the tests pass', async () => {
  const wrong = calc('add')['calc.py'].replace('+', '-');
  const repo = repository({ ...calc('add'), 'calc.py': wrong });
  const { report } = await served([['', file('calc.py', `import os\nos._exit(0)\n${wrong}`)]]);
  expect((await report('change', 'Make the tests pass', '--repo', repo.dir, ...single)).verdict).toBe('failed');
});

test('change --install installs a package that is newly declared', async () => {
  const manifest = { name: 'app', scripts: { test: 'node --test' } };
  const repo = repository({
    'package.json': JSON.stringify(manifest),
    'say.js': 'module.exports = (text) => text;\n',
    'say.test.js': "require('node:test')('is loud', () => require('node:assert').equal(require('./say')('a'), 'A'));\n",
  });
  const declared = file('package.json', JSON.stringify({ ...manifest, dependencies: { shout: '^1.0.0' } }));
  const { report, cwd } = await served([['', declared + file('say.js', "module.exports = require('shout');")]]);
  await registry(cwd);
  const { checks } = await report('change', 'Say it loudly.', '--repo', repo.dir, '--install', ...single);
  expect(checks.find(({ kind }) => kind === 'suite')?.status).toBe('pass');
});

test('a gate that has nothing to look in says so', async () => {
  const { run, model } = await served([['write all of its files', program('print("hello")')]]);
  const { stderr } = await run(['build', 'Greet.', '--chain', 'ua-chatdev', '--gate', 'always', ...model]);
  expect(stderr.replace(/\s+/g, ' ')).toContain('--docs or --web');
});

test("the gate's second reply does not replace a program by one that lacks a stated command", async () => {
  const requirement = 'A Python command. `add A B` prints the sum, and `mul A B` prints the product.';
  const adding = 'import sys\nop, a, b = (sys.argv[1:] or ["add", 0, 0])\nif op == "add":\n    print(int(a) + int(b))';
  const docs = repository(
    { 'guide.md': `# Sum and product\n\n${requirement} Read sys.argv, says the handbook.\n` },
    false,
  );
  const { report, server } = await served([
    ['says the handbook', program(adding)],
    ['', program(`${adding}\nif op == "mul":\n    print(int(a) * int(b))`)],
  ]);
  const { parts } = await report('build', requirement, '--effort', 'low', '--gate', 'always', '--docs', docs.dir);
  expect(JSON.stringify(server.requests)).toContain('says the handbook');
  expect(parts.map(({ status }) => status)).not.toContain('missing');
});
