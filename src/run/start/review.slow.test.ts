import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../../test/support/cli.js';
import { startOpenAiServer } from '../../../test/support/openai-server.js';
import { repository } from '../../../test/support/repository.js';
import { file, team } from '../../../test/support/team.js';
import { failing, review } from './review.js';

const original = 'def last(items):\n    return items[-1]\n';
const finding = (line: number, issue: string): string =>
  `File: lists.py:${line}\nThought: I traced it.\nIssue: ${issue}\nSuggestion: Mend it.\nSeverity: medium\nConfidence: low\n\n`;

test('a staged change gets findings, and a failing test confirms only its own', async () => {
  const repo = repository({ 'lists.py': original });
  repo.write({ 'lists.py': `${original}\n\ndef first(items):\n    return items[1]\n`, '.env': 'A=hunter2' });
  repo.git('add', '.');
  repo.write({ 'lists.py': 'unstaged = 1\n' });
  const before = repo.state();
  const tests =
    'from lists import first\n\ndef test_finding_1():\n    assert first([3, 3]) == 3\n\ndef test_finding_2():\n    assert first([1, 2]) == 1\n';
  const crew = team({
    design: '<INFO> Finished',
    '/code/': {
      text: finding(5, 'Equal items confuse it.') + finding(6, 'It returns the second item.'),
      probability: 0.8,
    },
    confirming: file('tests/test_lists.py', tests),
  });
  const { findings, report } = (await review(crew.options({ cwd: repo.dir })))!;

  expect(findings).toMatchObject([
    {
      path: 'lists.py',
      line: 6,
      inDiff: true,
      thought: 'I traced it.',
      suggestion: 'Mend it.',
      confidence: 'low',
      probability: 0.8,
    },
    { line: 5, confirmedBy: null },
    { path: '.env', stage: 'check' },
  ]);
  expect(findings[0]?.confirmedBy?.title).toContain('test_finding_2');
  expect((['never', 'confirmed', 'high', 'medium'] as const).map((level) => failing(findings, level).length)).toEqual([
    0, 1, 1, 3,
  ]);
  expect(report?.review?.unread).toEqual([]);
  expect(crew.calls.map(({ prompt }) => prompt).join()).not.toMatch(/unstaged|hunter2/);
  expect(repo.state()).toEqual(before);
});

test('a fault that is older than the change is not confirmed', async () => {
  const repo = repository({ 'lists.py': original });
  repo.commit({ 'lists.py': `# Helpers for lists.\n${original}` });
  const crew = team({
    design: '<INFO> Finished',
    '/code/': finding(3, 'An empty list crashes it.'),
    confirming: file('tests/test_lists.py', 'from lists import last\n\ndef test_finding_1():\n    last([])\n'),
  });
  const { findings, report } = (await review({ ...crew.options(), repo: repo.dir, range: 'HEAD~1..HEAD' }))!;
  expect(findings).toMatchObject([{ line: 3, confirmedBy: null }]);
  expect(report?.checks.at(-1)).toMatchObject({ status: 'not-run', detail: expect.stringContaining('same way') });
});

test('a check finds what the model misses, and a useless reply is no approval', async () => {
  const repo = repository({ 'lists.py': original });
  repo.commit({ 'lists.py': original.replace('items[-1]', 'itmes[-1]') });
  const crew = team({ '.': 'Hello.' }, { strength: 'weak' });
  const { findings, report } = (await review({ ...crew.options(), repo: repo.dir, range: 'HEAD~1..HEAD' }))!;
  expect(findings).toMatchObject([{ path: 'lists.py', line: 2, stage: 'check', confirmedBy: { id: 'static:errors' } }]);
  expect(report?.review?.unread).toEqual(['lists.py']);
});

test.each([
  ['medium', 1],
  ['high', 0],
])('a resumed review keeps --fail-on %s', async (level, code) => {
  const repo = repository({ 'notes.txt': 'one\n' });
  repo.commit({ 'notes.txt': 'two\n' });
  const server = await startOpenAiServer(() => finding(1, 'It is wrong.').replace('lists.py', 'notes.txt'));
  onTestFinished(server.close);
  const place = { cwd: repo.dir, env: { SUREFOOT_HOME: team({}).home } };
  const flags = ['--model', 'openai:scripted', '--base-url', server.url, '--skip', 'confirming', '--json'];
  const stopped = await runCli(['review', 'HEAD', '--fail-on', level, '--max-tokens', '1', ...flags], place);
  expect(stopped.code).toBe(3);
  const resumed = await runCli(['resume', JSON.parse(stopped.stdout).run, '--max-tokens', '99999', '--json'], place);
  expect([resumed.code, JSON.parse(resumed.stdout).findings]).toMatchObject([code, [{ severity: 'medium' }]]);
});

test('the command passes when nothing is staged, and refuses bad usage', async () => {
  const repo = repository({ 'lists.py': original });
  const place = { cwd: repo.dir, env: { SUREFOOT_HOME: team({}).home } };
  expect(await runCli(['review'], place)).toMatchObject({ code: 0, stdout: 'There is nothing to review.\n' });
  for (const args of [
    ['review', 'nope..HEAD'],
    ['review', '--fail-on', 'x'],
    ['change', 'x', '--repo', 'nope'],
    ['incident', 'nope.log'],
  ])
    expect((await runCli(args, place)).code, args.join(' ')).toBe(2);
});
