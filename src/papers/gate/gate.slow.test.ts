import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { file, team } from '../../../test/support/team.js';

const requirement =
  'main.py takes a word as its argument and prints its CRC-32.\n\n    $ python main.py a\n    3904355907\n';
const program = (call: string) => file('main.py', `import sys, zlib\nprint(zlib.${call}(sys.argv[1].encode()))`);
const [right, wrong] = [program('crc32'), program('crc')];
const unsure = (text: string) => ({ text, probability: (word: string) => (word === 'crc' ? 0.05 : 0.5) });
const skip = ['cases', 'testing', 'repair'];
const codingOnly = { skip, gate: 'calibrated' } as const;

test('above the threshold it looks the real library up, asks again, and keeps the better reply', async () => {
  const run = team({ retry: right, write: unsure(wrong) });
  const result = await run.build(requirement, { settings: codingOnly });
  expect(run.calls[1]?.prompt).toMatch(/Reference material[\s\S]*crc32\(data/);
  const [decision] = await run.events(result.run, 'gate');
  expect(decision).toMatchObject({
    threshold: 0.5,
    outcome: 'kept-second',
    query: { symbols: expect.arrayContaining(['zlib.crc']) },
  });
  expect(decision?.u).toBeGreaterThan(0.69);
  expect(result.verdict).toBe('passed');
});

test('the default chain looks nothing up until it is given a source', async () => {
  const [bare, given] = [0, 1].map(() => team({ retry: right, write: unsure(wrong) }));
  await bare!.build(requirement, { settings: { skip } });
  mkdirSync(join(given!.cwd, 'notes'));
  writeFileSync(join(given!.cwd, 'notes/zlib.md'), 'zlib.crc32 gives the CRC-32 of bytes.');
  await given!.build(requirement, { settings: { skip, docs: 'notes' } });
  expect([bare!, given!].map((run) => run.keys().filter((key) => key.includes('retry')).length)).toEqual([0, 1]);
});

test('a worse second reply is not kept, and a proven first one is not asked again', async () => {
  const run = team({ retry: file('main.py', 'def ('), 'sample.0': unsure(wrong), write: unsure(right) });
  const result = await run.build(requirement, { settings: codingOnly });
  expect((await run.events(result.run, 'gate')).map(({ outcome, sources }) => [outcome, Boolean(sources)])).toEqual([
    ['kept-first', true],
    ['kept-first', false],
  ]);
  expect(run.calls).toHaveLength(3);
});

test.each([
  ['calibrated', 0.99, 0],
  ['never', 0.1, 0],
  ['always', 0.99, 3],
] as const)('the mode %s at probability %d asks again %d times', async (gate, probability, retries) => {
  const run = team({ write: { text: wrong, probability } });
  await run.build(requirement, { settings: { ...codingOnly, gate } });
  expect(run.keys().filter((key) => key.includes('retry'))).toHaveLength(retries);
});

test('replies without probabilities are unmeasured, and the user is told once', async () => {
  const run = team({ write: wrong });
  const result = await run.build(requirement, { settings: codingOnly });
  expect((await run.events(result.run, 'gate')).map(({ u }) => u)).toEqual([null, null, null]);
  expect(await run.events(result.run, 'notice')).toMatchObject([{ message: expect.stringContaining('unmeasured') }]);
});

test('the published chain takes the second reply unchecked', async () => {
  const run = team({
    design: '<INFO> Python',
    retry: program('adler32'),
    writing: unsure(right),
    comment: '<INFO> Finished',
  });
  const result = await run.build(requirement, { settings: { chain: 'ua-chatdev' } });
  expect(run.read('main.py')).toContain('adler32');
  expect(result.verdict).toBe('failed');
});

test('a chain, a setting or a stopped run that names a removed estimator is measured by its plain form', async () => {
  const run = team({ write: { text: right, probability: 0.9 } });
  const steps = [{ kind: 'write', assistant: 'programmer', prompt: '{{requirement}}', gate: true }];
  const chain = { gate: { estimator: 'entropy-identifiers' }, phases: [{ name: 'coding', steps }] };
  writeFileSync(join(run.cwd, 'old.yaml'), JSON.stringify(chain));
  writeFileSync(join(run.cwd, 'surefoot.yaml'), 'estimator: worst-token-code');
  const stopped = await run.build(requirement, { settings: { chain: 'old.yaml', maxTokens: 1 } });
  expect(stopped.status).toBe('stopped');

  await run.resume(stopped.run, { settings: { maxTokens: 100_000 } });
  expect(await run.events(stopped.run, 'gate')).toMatchObject([
    { estimator: 'worst-token', u: expect.closeTo(-Math.log(0.9), 2) },
  ]);
  expect((await run.events(stopped.run, 'notice')).map(({ message }) => message)).toContain(
    'The estimator worst-token-code was removed, so worst-token is used.',
  );
});
