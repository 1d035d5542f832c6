import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { desk, program } from '../../../../test/support/desk.js';
import { edit, repository } from '../../../../test/support/repository.js';
import { file } from '../../../../test/support/team.js';

test('a project is changed, asked about and undone, and a later chat goes on from there', async () => {
  const repo = repository({ 'notes.txt': 'one\ntwo\n' });
  const { run, model, server } = await desk(({ messages }) => {
    const prompt = JSON.stringify(messages);
    if (prompt.includes('Answer this for'))
      return /The request:\\nHow about/.test(prompt) ? 'CHANGE' : 'It counts to two.';
    return /The request:\\nHow about/.test(prompt) ? edit('extra.cfg', 'a = 1', 'a = 2') : file('extra.cfg', 'a = 1');
  });
  const chat = (stdin: string) => run(['chat', '--repo', repo.dir, '--chain', 'change-single', ...model], { stdin });

  const first = await chat('Add a file,\\\nfor settings.\nWhat is in the notes?\n/nonsense\n');
  expect(first.stdout, first.stderr).toMatch(/\+a = 1.*So far: 1 turn.*It counts to two\..*no command \/nonsense/s);
  expect(JSON.stringify(server.requests)).toContain('Add a file,\\nfor settings.');
  expect(repo.git('status', '--porcelain')).toBe('?? extra.cfg\n');

  const second = await chat('How about 2?\n/undo\n/diff\n');
  expect(second.stdout, second.stderr).toMatch(/Going on after 2 turns.*\+a = 2.*Undid "How about 2\?".*\+a = 1/s);
  expect(repo.read('extra.cfg')).toBe('a = 1\n');
});

test("a role's question is answered by the next message", async () => {
  const repo = repository({ 'notes.txt': 'one\n' });
  const { run, model } = await desk(({ messages }) =>
    JSON.stringify(messages).includes('Make it blue')
      ? file('colour.txt', 'blue')
      : { text: '', calls: [{ name: 'ask', arguments: { question: 'Which colour?' } }] },
  );
  const skip = ['--skip', 'spec,reproducing,inspection'];
  const { stdout, stderr } = await run(['chat', '--repo', repo.dir, ...skip, ...model], {
    stdin: 'Add a colour.\nMake it blue\n',
  });
  expect(stdout, stderr).toMatch(/Which colour\?.*\+blue.*1 turn/s);
});

test('a stopped turn waits, and is redirected by the next message', async () => {
  const stop = new AbortController();
  const { run, model, cwd } = await desk(({ messages }) => {
    stop.abort();
    return program(JSON.stringify(messages).includes('In French.') ? 'print("salut")' : 'print("hello")');
  });
  const args = ['chat', '--repo', 'app', '--effort', 'low', ...model];
  const env = { SUREFOOT_CHAIN: 'single' };
  expect((await run(args, { env, stdin: 'A greeter.\n', signal: stop.signal })).stdout).toContain(
    'Press Enter to go on',
  );
  const { stdout, stderr } = await run(args, { env, stdin: 'In French.\n' });
  expect(stdout, stderr).toContain('Not finished: A greeter.');
  expect(readFileSync(join(cwd, 'app/main.py'), 'utf8')).toBe('print("salut")\n');
});
