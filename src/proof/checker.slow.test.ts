import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { useChecker } from '../../test/support/checking.js';
import { lacksTk } from '../../test/support/lacking.js';
import type { CheckerSetup } from './checker.js';
import { createChecker } from './checker.js';

const check = useChecker(3000);
const requirement = 'Add two numbers. `python main.py 3 4` prints `7`.';
const adder =
  'import sys\ndef add(a, b):\n    return a + b\nif __name__ == "__main__" and len(sys.argv) > 2:\n    print(add(int(sys.argv[1]), int(sys.argv[2])))\n';
const unitTest = (sum: number): string =>
  `import unittest\nfrom main import add\nclass T(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(1, 1), ${sum})\n`;

describe('faults', () => {
  it.each([
    ['raise SystemExit(1)\n', 'probe:start', 'python'],
    ['print(totl)\n', 'static:errors', 'python'],
    ['def f():\n    pass\nf()\n', 'static:placeholders', 'python'],
    ['def f():\n    ...\nf()\n', 'static:placeholders', 'python'],
    ['def f():\n    # logic goes here\n    return None\nf()\n', 'static:placeholders', 'python'],
    ['def f():\n    raise NotImplementedError\nprint(1)\n', 'static:placeholders', 'python'],
    ['throw new Error("no");\n', 'probe:start', 'javascript'],
    ['function f( {\n', 'static:syntax', 'javascript'],
  ])('%j fails %s', async (program, id, language) => {
    const { verdict, byId } = await check(program, { requirement: `Write it in ${language}.` });
    expect([verdict, byId[id]?.status]).toEqual(['failed', 'fail']);
  });

  it('sees no placeholder in code that is empty on purpose', async () => {
    const program =
      'import abc\nclass Oops(Exception):\n    pass\nclass TodoList(abc.ABC):\n    @abc.abstractmethod\n    def compass(self):\n        pass\ntry:\n    print(1)\nexcept Oops:\n    pass\n';
    const { verdict, byId } = await check(program);
    expect([verdict, byId['static:placeholders']?.status]).toEqual(['unproven', 'pass']);
  });

  it('reports a crash the same way twice, with only the frames of the project', async () => {
    const program = 'import json, sys\nprint(object(), __file__)\njson.loads(sys.argv[1] + "x")\n';
    const { evidence, byId } = await check(program, { requirement });
    expect(byId['example:1']).toMatchObject({
      errorType: 'JSONDecodeError',
      locations: [{ path: 'main.py', line: 3 }],
    });
    expect(byId['example:1']?.detail).toContain('File "main.py", line 3');
    expect(byId['example:1']?.detail).not.toMatch(/"\/|0x[0-9a-f]/);
    expect((await check(program, { requirement })).evidence).toEqual(evidence);
  });

  it('checks a JavaScript example', async () => {
    const options = { requirement: 'Write main.js. `node main.js 3 4` prints `7`.' };
    expect((await check('console.log(+process.argv[2] + +process.argv[3]);\n', options)).verdict).toBe('passed');
    const { byId } = await check('JSON.parse(process.argv[2]).a.b;\n', options);
    expect(byId['example:1']).toMatchObject({
      errorType: 'TypeError',
      detail: expect.not.stringContaining('node:internal'),
    });
  });
});

describe('limits', () => {
  it.each([
    ['while True:\n    print("x" * 999)\n', 'output-limit'],
    ['kept = []\nwhile True:\n    kept.append(bytearray(1 << 40))\n', 'memory-limit'],
    ['with open("big", "wb") as f:\n    while True:\n        f.write(bytes(1 << 24))\n', 'disk-limit'],
  ])('ends %j', async (program, errorType) => {
    const { byId } = await check(program, { requirement });
    expect(byId['example:1']?.errorType).toBe(errorType);
    expect(byId['example:1']?.detail.length).toBeLessThan(500);
  });

  it('does not wait for a child that holds standard error', async () => {
    const { byId } = await check('import subprocess\nsubprocess.Popen(["sleep", "600"])\nprint(7)\n', { requirement });
    expect(byId['example:1']?.status).toBe('pass');
  });

  it('gives up after two time-outs, on a program that ignores SIGTERM', async () => {
    const program = 'import signal, time\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\ntime.sleep(600)\n';
    const cases = [1, 2, 3].map((n) => `$ python main.py ${n} 0\n${n}`);
    const { evidence } = await check(program, { requirement, cases });
    const outcomes = evidence.results
      .filter(({ compares }) => compares)
      .map((result) => result.errorType ?? result.status);
    expect(outcomes).toEqual(['timeout', 'timeout', 'not-run', 'not-run']);
  });

  it('gives no evidence once it is cancelled', async () => {
    await expect(
      check('import time\ntime.sleep(600)\n', { requirement, signal: AbortSignal.timeout(500) }),
    ).rejects.toThrow();
  });
});

describe('what cannot run', () => {
  const program = 'import humanize\nprint(humanize.intword(7))\n';

  it.each(['declined', 'failed'] as const)('is no fault when a package is %s', async (status) => {
    const { verdict, byId } = await check(program, { requirement, packages: [{ name: 'humanize', status }] });
    expect(verdict).toBe('unproven');
    expect(byId['example:1']).toMatchObject({ status: 'not-run', detail: expect.stringContaining('humanize') });
  });

  it('is a fault when the package does not exist', async () => {
    const { verdict, byId } = await check(program, { packages: [{ name: 'humanize', status: 'unknown' }] });
    expect([verdict, byId['static:packages']?.errorType]).toEqual(['failed', 'unknown-package']);
  });

  it('names a requested framework that the code does not use', async () => {
    const { byId } = await check('print(1)\n', { requirement: 'Use Flask.', target: { kind: 'command' } });
    expect(byId['static:framework']?.detail).toMatch(/asks for flask/i);
  });

  it('leaves another language unproven, unless the test command checks it', async () => {
    const options = { requirement: 'Write it in Lua.' };
    expect((await check('print(1)\n', options)).verdict).toBe('unproven');
    expect((await check('print(1)\n', { ...options, testCommand: 'grep -q print main.lua' })).verdict).toBe('passed');
    expect((await check('print(1)\n', { ...options, testCommand: 'grep -q error main.lua' })).verdict).toBe('failed');
    expect((await check('print(1)\n', { ...options, testCommand: 'absent-tool test' })).verdict).toBe('unproven');
  });

  it('is a set-up error when there is no interpreter', async () => {
    vi.stubEnv('PATH', '/nonexistent');
    onTestFinished(() => void vi.unstubAllEnvs());
    const checker = createChecker({ cacheDir: '/nonexistent' } as CheckerSetup);
    await expect(checker.prepare('python')).rejects.toMatchObject({ kind: 'setup' });
    await checker.close();
  });
});

describe('model-written tests', () => {
  it('leave a crash on doubtful input unproven', async () => {
    const { verdict, evidence } = await check(adder, { requirement, cases: ['# Words\n$ python main.py a b\n0'] });
    expect(verdict).toBe('unproven');
    expect(evidence.results.filter(({ status }) => status === 'fail')).toMatchObject([
      { title: 'Words', errorType: 'ValueError' },
    ]);
  });

  it("run the Tester's files, whatever the Programmer put in their place, until one is withdrawn", async () => {
    const files = { 'main.py': adder, 'tests/test_add.py': unitTest(2) };
    const options = { requirement, testFiles: { 'tests/test_add.py': unitTest(3) } };
    const { verdict, evidence } = await check(files, options);
    const withdrawn = evidence.results.filter(({ status }) => status === 'fail').map(({ id }) => id);
    expect([verdict, withdrawn]).toEqual(['unproven', [expect.stringMatching(/^test:.*test_add/)]]);
    expect((await check(files, { ...options, withdrawn })).verdict).toBe('passed');
  });

  it.each([unitTest(3), 'def test_x(:\n'])("never fail a program through the Programmer's own %j", async (text) => {
    const { verdict, evidence } = await check({ 'main.py': adder, 'test_main.py': text }, { requirement });
    expect(verdict).toBe('unproven');
    expect(evidence.results.at(-1)).toMatchObject({
      id: expect.stringMatching(/^own:/),
      source: 'tester',
      status: 'fail',
    });
  });

  it('share state within a case and none between cases', async () => {
    const program = 'with open("n", "a+") as f:\n    f.write("x")\n    print(f.tell())\n';
    const cases = ['$ python main.py a\n1\n$ python main.py a\n2', '$ python main.py b\n1'];
    const { verdict, evidence } = await check(program, { cases });
    expect([verdict, evidence.results.filter(({ compares }) => compares).length]).toEqual(['passed', 2]);
  });

  it('let an interactive program prompt', async () => {
    const program = 'while True:\n    print(int(input("Number: ")) * 2)\n';
    const target = { kind: 'interactive' } as const;
    const run = (output: number) => check(program, { target, cases: [`$ echo 4 | python main.py\n${output}`] });
    expect([(await run(8)).verdict, (await run(9)).verdict]).toEqual(['passed', 'unproven']);
  });
});

describe('a server', () => {
  const server = (body: string): string => `import json
from http.server import BaseHTTPRequestHandler, HTTPServer
class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.dumps(${body}).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)
HTTPServer(("127.0.0.1", 8123), Handler).serve_forever()
`;
  const example = '\n\n    $ curl http://localhost:5000/sum\n    {"b":2,"a":1}';

  it('is asked on its real port, and its JSON is compared as JSON', async () => {
    expect((await check(server('{"a": 1, "b": 2}'), { requirement: `An HTTP server.${example}` })).verdict).toBe(
      'passed',
    );
  });

  it('is asked on its real port when a pipe follows the address', async () => {
    const requirement = 'An HTTP server.\n\n    $ curl localhost:5000|cat\n    7';
    expect((await check(server('7'), { requirement })).verdict).toBe('passed');
  });

  it('must use the port that the requirement fixes', async () => {
    const { byId } = await check(server('{"a": 1, "b": 2}'), { requirement: `An HTTP server on port 5000.${example}` });
    expect(byId['example:1']).toMatchObject({
      status: 'fail',
      detail: expect.stringContaining('listens on port 8123'),
    });
  });

  it("has its handler's error reported", async () => {
    const { byId } = await check(server('int(self.path)'), { requirement: `An HTTP server.${example}` });
    expect(byId['example:1']).toMatchObject({ errorType: 'ValueError', locations: [{ path: 'main.py', line: 5 }] });
    expect(byId['example:1']?.detail).not.toMatch(/\d{5}|\d+ ms/);
  });
});

it.skipIf(lacksTk())('starts a window that stays up, and needs no package for tkinter', async () => {
  const { verdict, byId } = await check(
    'import tkinter as tk\nroot = tk.Tk()\ntk.Label(root, text="Hi").pack()\nroot.mainloop()\n',
  );
  expect([verdict, byId['static:packages']?.status]).toEqual(['unproven', 'pass']);
  expect(byId['probe:start']).toMatchObject({ status: 'pass', screenshot: expect.any(String) });
});
