import { expect, test } from 'vitest';
import { runCli } from '../../test/support/cli.js';
import { scratch, servedModel } from '../../test/support/command.js';

test('a model whose replies cannot be used is treated as weak after three runs, unless its strength is set', async () => {
  const cwd = scratch();
  const { server, flags } = await servedModel(() => 'I would rather not.');
  const build = async (env = {}) => {
    const setup = { cwd, env: { PATH: process.env.PATH, SUREFOOT_HOME: cwd, ...env } };
    const { stderr } = await runCli(['build', 'A greeting', '--chain', 'single', ...flags], setup);
    return [stderr.includes('treated as weak'), JSON.stringify(server.requests.at(-1)).includes('small software team')];
  };
  for (const _ of [1, 2, 3]) expect(await build()).toEqual([false, true]);
  expect(await build()).toEqual([true, false]);
  expect(await build({ SUREFOOT_STRENGTH: 'capable' })).toEqual([false, true]);
});
