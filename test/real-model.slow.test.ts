import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build, showRun } from '../src/index.js';
import { doubling } from './support/doubler.js';
import { testModel, testModelsDir } from './support/local-model.js';
import { team } from './support/team.js';

test('a real model in this process is taken from a requirement to a verdict, with its probabilities recorded', async () => {
  const { home, cwd, out } = team({});
  for (const dir of [home, testModelsDir]) mkdirSync(dir, { recursive: true });
  symlinkSync(testModelsDir, join(home, 'models'));
  const settings = { model: `local:${testModel}`, maxTokens: 1500, atCap: 'deliver' as const };
  const result = await build(doubling, { home, cwd, out, settings });

  // So small a model may well fail the example. The verdict has to say which.
  const example = result.report?.checks.find((check) => check.source === 'example');
  expect(result.verdict).toBeOneOf(example?.status === 'pass' ? ['passed', 'unproven'] : ['failed']);
  expect(existsSync(join(out, 'main.py'))).toBe(true);
  expect(result.usage).toMatchObject({ costUsd: 0, estimated: false });
  const { events } = await showRun(result.run, { home });
  expect(events.find((event) => event.type === 'gate')?.u).toBeGreaterThan(0);
});
