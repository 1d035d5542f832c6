import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { doubler, doubling, wrongAlways } from '../../../test/support/doubler.js';
import { file, type Script, team } from '../../../test/support/team.js';

const chatdev = { settings: { chain: 'chatdev' } };
const clean: Script = {
  modality: 'Some private musing.\n<INFO> Command-line tool',
  technology: '<INFO> Python',
  writing: doubler,
  comment: '<INFO> Finished.',
  environment: file('requirements.txt', 'tkinter'),
  manual: file('manual.md', '# Manual'),
};
const scripted = (lines: Script) => team({ ...lines, ...clean, ...lines });
const subtasks = (keys: string[]) => keys.map((key) => key.replace(/\/turn\.0\/assistant$/, ''));

test('a clean run goes through the phases, and an approval is followed by no edit', async () => {
  const run = scripted({});
  const result = await run.build(doubling, chatdev);
  expect(subtasks(run.keys())).toEqual([
    'design/modality',
    'design/technology',
    'coding/writing',
    'testing/review/repeat.0/comment',
    'documenting/environment',
    'documenting/manual',
  ]);
  expect(result.verdict).toBe('passed');
  expect(run.read('manual.md')).toBe('# Manual\n');
  expect(run.read('requirements.txt')).not.toContain('tkinter');

  const inception = run.calls[0]?.request.messages[0]?.content;
  for (const part of [
    'You are the Chief Product Officer',
    'with the Chief Executive Officer',
    'The subtask:',
    '<INFO>',
    'Constraints:',
  ]) {
    expect(inception).toContain(part);
  }
  // Long-term memory holds solutions, never dialogue.
  expect(run.calls[2]?.prompt).toContain('Command-line tool');
  expect(run.calls[2]?.prompt).not.toContain('musing');
});

test('a talk with no marker ends after ten rounds and is distilled by reflection; an instructor may end one too', async () => {
  const run = scripted({
    'modality/reflection': 'A script',
    'modality.*assistant': ({ key }) => `Perhaps, says ${key}.`,
    'modality.*instructor': 'Go on.',
    'technology.*assistant': 'I suggest JavaScript.',
    'technology.*instructor': '<INFO> JavaScript',
    writing: file('main.js', 'console.log(1);'),
    environment: file('package.json', '{}'),
  });
  const result = await run.build('A tool that prints the number one on standard output.', chatdev);
  const talk = run.calls.filter(({ key }) => key.includes('modality'));
  expect(talk).toHaveLength(10 + 9 + 1);
  expect(talk[1]?.request.messages[0]?.content).toMatch(/^You are the Chief Executive Officer/);
  expect(talk.at(-1)?.prompt).toMatch(/turn\.0\/assistant[\s\S]*turn\.9\/assistant/);
  expect(run.calls.find(({ key }) => key.includes('writing'))?.prompt).toContain("The product's form: A script");
  expect(result.report?.target).toMatchObject({ language: 'javascript', entry: 'main.js' });
});

test('completion fills placeholders after a reversal of roles, and review ends when the code is unchanged twice', async () => {
  const run = scripted({
    writing: file('main.py', 'def main():\n    pass\n\nmain()'),
    'completion.*turn.0/assistant': '<ASK> Where does the number come from?',
    'completion.*instructor': 'From the first argument.',
    completion: wrongAlways,
    comment: 'It could be faster.',
    modification: wrongAlways,
  });
  const result = await run.build(doubling, chatdev);
  const answered = run.calls.find(({ key }) => /completion.*turn.1/.test(key));
  expect(answered?.request.messages.at(-1)?.content).toBe('From the first argument.');
  expect(answered?.prompt).toMatch(/Thought:.*Action:.*Verification:/);
  expect(run.keys().filter((key) => key.includes('comment'))).toHaveLength(2);
  // The system test only runs the program. The examples still give the verdict.
  expect(run.keys().join()).not.toContain('system-test');
  expect(result.verdict).toBe('failed');
});

test('the system test feeds errors back three times, and the latest code is delivered even if it is worse', async () => {
  const crash = (n: number) => file('main.py', `print(missing_${n})`);
  const run = scripted({
    writing: crash(0),
    diagnosis: 'A name is undefined.',
    modification: [crash(1), crash(2), file('main.py', 'def (')],
  });
  const result = await run.build(doubling, chatdev);
  const fixes = run.calls.filter(({ key }) => /system-test.*modification/.test(key));
  expect(fixes).toHaveLength(3);
  expect(fixes[1]?.prompt).toMatch(/missing_1[\s\S]*A name is undefined/);
  expect(run.read('main.py')).toBe('def (\n');
  expect(result.report?.reason).toContain('SyntaxError');
});

test("a user's chain adds a role, a prompt file and a step; an unusable reply is retried and a slow subtask times out", async () => {
  const run = team({
    threats: '<INFO> Distrust the argument.',
    slow: (_call, signal) =>
      new Promise((_resolve, reject) => signal?.addEventListener('abort', () => reject(signal.reason))),
    'turn.0': file('../main.py', 'print(4)'),
    'turn.1': { text: 'main.py\n```python\nimport sys\nprint(int(', finish: 'length' },
    'turn.2': doubler,
  });
  writeFileSync(join(run.cwd, 'threats.md'), '\uFEFFWhat could go wrong with:\r\n{{requirement}}\r\n');
  writeFileSync(
    join(run.cwd, 'mine.yaml'),
    `roles:
  auditor: { title: Auditor, prompt: You look for abuse. }
phases:
  - name: all
    steps:
      - { name: threats, kind: discuss, instructor: cto, assistant: auditor, prompt: "{{> threats.md}}" }
      - { name: slow, kind: discuss, assistant: auditor, prompt: Think., timeout: 50ms }
      - { kind: write, assistant: programmer, prompt: "{{requirement}} {{threats}}" }
`,
  );
  const result = await run.build(doubling, { settings: { chain: 'mine.yaml' } });
  expect(run.calls[0]?.prompt).toMatch(
    /You are the Auditor.*You look for abuse[\s\S]*What could go wrong with:\nmain.py takes/,
  );
  expect(run.calls.at(-1)?.prompt).toContain('Distrust the argument.');
  expect((await run.events(result.run, 'reply.rejected')).map(({ problem }) => problem)).toEqual([
    expect.stringContaining('../main.py'),
    expect.stringMatching(/cut off|limit/),
  ]);
  expect((await run.events(result.run, 'step.finished')).map(({ status }) => status)).toEqual([
    'done',
    'timed-out',
    'done',
  ]);
  expect(result).toMatchObject({ chain: 'mine', verdict: 'passed' });
});
