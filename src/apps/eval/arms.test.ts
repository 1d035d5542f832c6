import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import '../../papers/index.js';
import { hostOf } from '../../run/host.js';
import { parseArm, resolveArms } from './arms.js';
import type { ArmRecord } from './results.js';

const nowhere = join(tmpdir(), 'surefoot-no-such-folder');
const host = hostOf({ cwd: nowhere, home: nowhere, env: {} });
const records = async (...texts: string[]): Promise<ArmRecord[]> =>
  (await resolveArms(texts.map(parseArm), { model: 'openai:a' }, host)).map(({ record }) => record);

test('an arm lists settings as flags or files spell them', () => {
  expect(parseArm('x:skip=plan,manual,max-tokens=9,roles.tester=ollama:q:7b')).toEqual({
    name: 'x',
    settings: { skip: 'plan,manual', maxTokens: '9', roles: { tester: 'ollama:q:7b' } },
  });
});

test.each([
  [['chain=single'], 'is not an arm'],
  [['x:single'], 'is not an arm'],
  [['x:chian=single'], '"chian" is unknown'],
  [['x:skip=nothing'], 'nothing'],
  [['../x'], 'cannot name an arm'],
  [['x', 'X'], 'Two arms'],
])('%j is refused', async (texts, message) => {
  await expect(records(...texts)).rejects.toThrow(message);
});

test('the fingerprint follows what an arm does, not where its model is', async () => {
  const arms = await records(
    'a',
    'b:base-url=http://localhost:1/v1',
    'c:seed=1',
    'd:chain=sop',
    'e:model=local:/models/m.gguf',
  );
  expect(arms.map(({ fingerprint }) => fingerprint === arms[0]?.fingerprint)).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
  expect(JSON.stringify(arms)).not.toMatch(/localhost|\/models/);
  expect(arms.map(({ reimplementation }) => reimplementation)).toEqual([false, false, false, true, false]);
  expect(arms[0]?.settings.atCap).toBe('deliver');
});
