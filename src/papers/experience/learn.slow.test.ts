import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../../../test/support/cli.js';
import { doubler, doubling, wrongAlways } from '../../../test/support/doubler.js';
import { testModelsDir } from '../../../test/support/local-model.js';
import { team } from '../../../test/support/team.js';
import { learn } from './learn.js';

test('with the real encoder, a like task is shown the shortcut and an unlike one is not', async () => {
  const advice = 'Read the whole number from the first argument, and print that number multiplied by two.';
  const crew = team({ '': [wrongAlways, doubler, doubler, doubler, advice, doubler] }, { strength: 'weak' });
  for (const dir of [testModelsDir, crew.home]) mkdirSync(dir, { recursive: true });
  symlinkSync(testModelsDir, join(crew.home, 'models'));
  const settings = { chain: 'single', experience: true };

  await crew.build(doubling, { settings: { gate: 'never' } });
  expect(await learn(crew.options())).toMatchObject({ entries: 1 });
  const again = await runCli(['learn'], { cwd: crew.cwd, env: { SUREFOOT_HOME: crew.home } });
  expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining('The pools hold 1 entry.') });
  expect(again.stderr).toContain('it was learned from before');

  await crew.build('Print three times the whole number that is given.', { settings, out: join(crew.cwd, 'like') });
  expect(crew.calls.at(-1)?.prompt).toContain(advice);
  await crew.build('Keep a shopping list in a JSON file.', { settings, out: join(crew.cwd, 'unlike') });
  expect(crew.calls.at(-1)?.prompt).not.toContain(advice);
});
