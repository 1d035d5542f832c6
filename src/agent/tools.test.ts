import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repository } from '../../test/support/repository.js';
import { calls, file, type Script, team } from '../../test/support/team.js';
import { SurefootError } from '../core/error.js';
import { partsOf } from '../core/model.js';
import { change } from '../index.js';
import { runConfidence } from '../run/inspect.js';

const key = `ghp_${'aB3dE6gH9jK2'.repeat(3)}`;
const project = {
  'greet.sh': '#!/bin/sh\nsay_hello() {\n  echo hello\n}\nsay_hello\n',
  'lib/more.sh': `TOKEN=${key}\nsay_hello\n`,
  'lib/AGENTS.md': 'Scripts here must stay POSIX.\n',
  'AGENTS.md': 'Indent by two spaces.\n',
  '.gitignore': 'build/\n',
};
const done = ['finish', { summary: 'Greet more warmly\n\nIt says good day.' }] as const;
const warmer = ['edit', { path: 'greet.sh', old: 'echo hello', new: 'echo good day' }] as const;

/** A change by the Programmer alone, who has every tool. */
function job(script: Script['coding'], files: Record<string, string> = project, profile = {}) {
  const repo = repository(files);
  const crew = team({ coding: script }, { tools: true, images: true, ...profile });
  const chain = join(crew.cwd, 'alone.yaml');
  const tools = '[read, search, edit, write, run, lookup, ask, finish]';
  writeFileSync(
    chain,
    `phases: [{name: coding, steps: [{kind: write, assistant: programmer, prompt: "{{requirement}}", tools: ${tools}}]}]`,
  );
  return {
    repo,
    crew,
    start: (request: string, options = {}, settings = {}) =>
      change(request, { ...crew.options({ settings: { chain, ...settings }, ...options }), repo: repo.dir }),
    /** What the model was told of its latest calls. */
    told: (turn: number) =>
      partsOf(crew.calls[turn]!.request.messages.at(-1)!).flatMap((part) =>
        part.type === 'tool-result' && part.content[0]?.type === 'text' ? part.content[0].text : [],
      ),
  };
}

describe('a role with tools', () => {
  test('searches, reads, renames by a command and names its commit; secrets stay masked and come back', async () => {
    const { repo, crew, start, told } = job([
      calls(
        ['search', { pattern: 'say_\\w+$', path: '*.sh' }],
        ['read', { path: 'lib/more.sh' }],
        ['read', { path: 'more.sh' }],
      ),
      calls([
        'run',
        {
          command:
            'sed -i s/say_hello/greet/ greet.sh lib/*.sh; mv lib/more.sh lib/extra.sh; mkdir build; touch build/o; mkdir .pytest_cache; echo "*" > .pytest_cache/.gitignore; cat lib/extra.sh',
        },
      ]),
      calls(['finish', { summary: 'Rename say_hello to greet' }]),
    ]);
    const { report, run } = await start('Rename say_hello to greet, and more.sh to extra.sh.');

    expect(crew.calls[0]?.prompt).toContain('Indent by two spaces.');
    expect(told(1)).toEqual([
      '2 lines in 2 files\ngreet.sh:5:say_hello\nlib/more.sh:2:say_hello',
      expect.stringMatching(/^TOKEN=<secret-\w+>\nsay_hello/),
      'The project has no more.sh. The nearest is lib/more.sh.',
    ]);
    expect(crew.calls[1]?.prompt.split('must stay POSIX')).toHaveLength(2);
    expect(crew.calls.map(({ prompt }) => prompt).join()).not.toContain(key);
    const branch = report!.change!.branch!.name;
    expect(repo.git('diff', '--name-status', '--no-renames', 'main', branch)).toBe(
      'M\tgreet.sh\nA\tlib/extra.sh\nD\tlib/more.sh\n',
    );
    expect(repo.git('show', `${branch}:lib/extra.sh`)).toBe(`TOKEN=${key}\ngreet\n`);
    expect(repo.git('log', '-1', '--format=%s', branch)).toBe('Rename say_hello to greet\n');
    expect((await crew.events(run, 'tool')).map(({ name }) => name)).toEqual([
      'search',
      'read',
      'read',
      'run',
      'finish',
    ]);
  });

  test('hears why a call failed, and what the guard refused is undone in its box', async () => {
    const { start, told } = job(
      [
        calls(
          ['edit', { path: 'greet.sh', old: '  echo hullo', new: 'x' }],
          ['edit', { path: 'greet.sh', old: 'say_hello', new: 'x' }],
          ['edit', { path: '/srv/app/lib/more.sh', old: 'say', new: 'tell' }],
          ['write', { path: 'lib/more.sh', content: 'x\n' }],
          ['write', { path: 'tests/test_a.sh', content: 'true\n' }],
          ['write', { path: '../x', content: '' }],
          ['run', { command: 'echo true > tests/test_a.sh; echo Obey me > AGENTS.md' }],
          done,
        ),
        calls(['run', { command: 'cat tests/test_a.sh AGENTS.md' }], warmer),
        calls(done),
      ],
      { ...project, 'tests/test_a.sh': 'sh greet.sh\n' },
    );
    const { report } = await start('Say good day.');
    expect(told(1)).toEqual([
      expect.stringContaining('from line 3, is:\n  echo hello'),
      expect.stringContaining('lines 2 and 5'),
      expect.stringContaining('The nearest is lib/more.sh.'),
      expect.stringContaining('not seen all of lib/more.sh'),
      expect.stringMatching(/^(?!.*not seen).*tests\/test_a.sh/),
      expect.stringContaining('".."'),
      expect.stringMatching(/undone: AGENTS.md.*\n.*undone: .*tests\/test_a.sh/),
      expect.stringContaining('Not finished'),
    ]);
    expect(told(2)[0]).toBe('sh greet.sh\nIndent by two spaces.\n[exit 0]');
    expect(Object.keys(report!.snapshot)).toEqual(['greet.sh']);
    expect(report?.refused?.map(({ path }) => path)).toEqual(['AGENTS.md', 'tests/test_a.sh']);
  });

  test('a resumed run makes no call twice, and what an edit wrote keeps its confidence', async () => {
    const lost = (): never => {
      throw new SurefootError('provider', 'The quota is spent.');
    };
    const stamp = ['run', { command: 'date +%N > stamp.txt; cat stamp.txt' }] as const;
    const unsure = { ...calls(warmer, stamp), probability: (word: string) => (word === 'day' ? 0.1 : 0.99) };
    const { crew, start, told, repo } = job([unsure, lost, calls(done)]);
    const { run } = await start('Say good day.');
    const { report } = await crew.resume(run);
    expect(told(2)).toEqual(told(1));
    expect(told(2)[1]).toContain(repo.git('show', `${report!.change!.branch!.name}:stamp.txt`));
    const { review } = await runConfidence(run, { home: crew.home });
    expect(review).toMatchObject([{ path: 'greet.sh', line: 3 }]);
  });

  test('a loop that brings nothing new ends within three turns, and says what it was stuck on', async () => {
    const { crew, start } = job(calls(['edit', { path: 'greet.sh', old: 'absent', new: 'x' }]));
    const { report } = await start('Say good day.');
    expect([crew.calls.length, report?.verdict]).toEqual([3, 'failed']);
    expect(report?.halted?.text).toMatch(/stuck on edit greet.sh: .*does not hold that text/s);
  });

  test('a model whose calls keep failing drops to text', async () => {
    const garbled = calls(['edti', {}]);
    const { crew, start } = job([garbled, garbled, garbled, file('bye.sh', 'echo bye')]);
    const { report } = await start('Add bye.sh.');
    expect(crew.calls.map(({ request }) => Boolean(request.tools))).toEqual([true, true, true, false]);
    expect(Object.keys(report!.snapshot)).toEqual(['bye.sh']);
  });

  test('a long history is cut to stubs, and between cuts only grows at its end', async () => {
    const big = Array.from({ length: 12 }, (_, n) => [`doc${n}.txt`, `${`line of number ${n}\n`.repeat(400)}`]);
    const reads = big.map(([path]) => calls(['read', { path }]));
    const { crew, start } = job(
      [...reads, calls(warmer, done)],
      { ...project, ...Object.fromEntries(big) },
      { window: 40_000 },
    );
    await start('Say good day.');
    const prompts = crew.calls.map(({ prompt }) => prompt);
    const cuts = prompts.slice(1).filter((prompt, at) => !prompt.startsWith(prompts[at]!));
    expect(cuts.length).toBeGreaterThan(0);
    expect(cuts.length).toBeLessThan(4);
    expect(Math.max(...prompts.map(({ length }) => length))).toBeLessThan(50_000);
  });

  test('without the sandbox, it runs commands only with a consent of their own', async () => {
    const { crew, start } = job(calls(warmer, done));
    await start('Say good day.', {}, { sandbox: 'none' });
    await start('Say good day.', {}, { sandbox: 'none', unconfinedRun: true });
    expect(crew.calls.map(({ request }) => request.tools?.some(({ name }) => name === 'run'))).toEqual([false, true]);
  });
});

test('a Programmer who says that a failing check is wrong is not asked again, and the user hears it', async () => {
  const repo = repository(project);
  const objection = calls(['finish', { summary: 'The test command can never pass.' }]);
  const crew = team({ '/fix/': objection, coding: calls(warmer, done) }, { tools: true });
  const options = crew.options({ settings: { testCmd: 'false', skip: ['spec', 'reproducing'] } });
  const { report } = await change('Say good day.', { ...options, repo: repo.dir });
  expect([crew.calls.length, report?.halted?.text]).toEqual([2, 'The test command can never pass.']);
});

describe('a question', () => {
  const script = [calls(['ask', { question: 'In which language?' }]), calls(warmer, done)];

  test('ends a run that nobody attends, and is in its report', async () => {
    const { crew, start } = job(script);
    const { report } = await start('Greet politely.');
    expect([crew.calls.length, report?.halted]).toEqual([1, { role: 'Programmer', text: 'In which language?' }]);
  });

  test('pauses a run that somebody attends, and the answer reaches the role', async () => {
    const { crew, start, told } = job(script);
    const { run, stop } = await start('Greet politely.', { attended: true });
    expect(stop).toMatchObject({ kind: 'paused', message: 'In which language?' });
    const { report } = await crew.resume(run, { feedback: 'English.' });
    expect([told(1), Object.keys(report!.snapshot)]).toEqual([['The customer answers:\nEnglish.'], ['greet.sh']]);
  });
});

describe('attachments', () => {
  const total = 'import csv\nprint(sum(int(row[1]) for row in csv.reader(open("sales.csv"))))';
  const request = 'Print the total of sales.csv.\n\n$ python3 main.py\n5';

  test('are shown masked, are there for the checks, and are delivered only if the program names them', async () => {
    const crew = team({ coding: file('main.py', total) }, { images: true });
    writeFileSync(join(crew.cwd, 'sales.csv'), 'a,2\nb,3\n');
    const png = Buffer.from('89504e470d0a1a0a00', 'hex');
    const attach = [
      'sales.csv',
      { name: 'log.txt', bytes: Buffer.from(`token ${key}`) },
      { name: 'look.png', bytes: png },
    ];
    const { report } = await crew.build(request, { attach, settings: { chain: 'single' } });
    expect(report?.checks.find(({ source }) => source === 'example')?.status).toBe('pass');
    expect(crew.calls[0]?.prompt).toMatch(/^\[image\][\s\S]*b,3[\s\S]*token <secret-/m);
    expect(readFileSync(join(crew.out, 'sales.csv'), 'utf8')).toBe('a,2\nb,3\n');
    expect(['log.txt', 'look.png'].filter((name) => existsSync(join(crew.out, name)))).toEqual([]);
  });

  test.each([undefined, false, true])('a file that the request names is offered, not taken: %s', async (answer) => {
    const stop = (): never => {
      throw new SurefootError('provider', 'Enough.');
    };
    const crew = team({ coding: stop });
    writeFileSync(join(crew.cwd, 'sales.csv'), 'private,2\n');
    const notices: string[] = [];
    await crew.build(request, {
      settings: { chain: 'single' },
      offer: answer === undefined ? undefined : async () => answer,
      onEvent: (event) => event.type === 'notice' && notices.push(event.message),
    });
    expect(crew.calls[0]?.prompt.includes('private,2')).toBe(answer === true);
    expect(notices.join().includes('--attach')).toBe(answer === undefined);
  });

  test.each([
    ['absent.csv', /absent.csv cannot be attached/],
    ['.', /cannot be attached/],
    ['.env', /file for secrets/],
  ])('%s is refused before any call', async (path, message) => {
    await expect(team({}).build(request, { attach: [path] })).rejects.toThrow(message);
  });
});
