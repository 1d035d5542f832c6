import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runCli } from '../../../test/support/cli.js';
import { doubler, doubling, wrongAlways } from '../../../test/support/doubler.js';
import { file, type Script, team } from '../../../test/support/team.js';
import { SurefootError } from '../../core/error.js';
import { hostOf, withStore } from '../../run/host.js';
import { loadSettings, type Settings } from '../../settings/settings.js';
import type { Lesson } from './entry.js';
import { learn } from './learn.js';
import { exportText, importExperience, listExperience, pruneExperience } from './manage.js';
import { openPools } from './recall.js';

// Texts are as near as the topics that they share. learn.slow.test.ts uses the real encoder.
vi.mock('../embeddings/index.js', async (original) => ({
  ...(await original<object>()),
  openEmbedder: async () => ({
    name: 'topics',
    close: async () => {},
    embed: async (texts: string[]) =>
      texts.map((text) => {
        const topics = [/number/, /argv/, /poem/, /^/].map((topic, at) => (topic.test(text) ? (at < 3 ? 1 : 0.1) : 0));
        return Float32Array.from(topics, (value) => value / Math.hypot(...topics));
      }),
  }),
}));

const advice = 'Read the number, and multiply it rather than adding to it.';
const tripling = doubling.replace('twice', 'three times').replace('    6', '    9');
const tripler = file('main.py', 'import sys\nprint(int(sys.argv[1]) * 3)');
const lesson: Lesson = {
  ...{ requirement: doubling, language: 'python', before: '', instruction: advice, after: doubler.trim() },
  ...{ outline: 'main.py (interface only)', gain: 1, run: 'earlier', model: 'scripted' },
};
const weak = { strength: 'weak' } as const;
const using = { settings: { experience: true, gate: 'never' } } as const;

/** A team whose pools hold these lessons. */
async function taught(lessons: Lesson[], script: Script, profile: Parameters<typeof team>[1] = weak) {
  const crew = team(script, profile);
  writeFileSync(join(crew.cwd, 'lessons.json'), exportText(lessons));
  await importExperience('lessons.json', crew.options());
  return crew;
}

test('a shortcut that one run taught is inside the prompt that the model receives in the next', async () => {
  const crew = team({ '': [wrongAlways, ...Array(3).fill(doubler), `${advice}\n${doubler.slice(8)}`, tripler] }, weak);
  await crew.build(doubling, { settings: { gate: 'never' } });
  expect(crew.calls.at(-1)?.prompt).not.toContain('worked example');

  const learned = await learn(crew.options());
  expect(learned).toMatchObject({ entries: 1, usage: { calls: 1 } });
  expect(crew.calls.at(-1)?.prompt).toMatch(/Failed checks on the way:[\s\S]*argv\[1\]\) \* 2/);
  const [id] = learned.runs[0]?.added ?? [];
  expect(await learn(crew.options())).toMatchObject({ entries: 1, usage: { calls: 0 } });

  const { run, verdict } = await crew.build(tripling, { ...using, out: join(crew.cwd, 'next') });
  expect(verdict).toBe('passed');
  expect(crew.calls.at(-1)?.prompt).toMatch(/worked example[\s\S]*multiply it rather[\s\S]*\* 2\)[\s\S]*three times/);
  expect(await crew.events(run, 'experience')).toMatchObject([{ pool: 'assistant', result: { id } }]);
  expect(await listExperience(crew.options())).toMatchObject([{ id, instruction: advice, gain: 1, uses: 1 }]);

  await pruneExperience({ minUses: 2 }, crew.options());
  expect(await learn({ ...crew.options(), minGain: 0.5 })).toMatchObject({ entries: 0, usage: { calls: 0 } });
});

test('learning that stops goes on without paying twice', async () => {
  const refuse = (): never => {
    throw new SurefootError('provider', 'The quota is spent.');
  };
  const tries = [doubler, tripler].flatMap((program) => Array(3).fill(program));
  const crew = team({ '': [...tries, advice, refuse, 'Triple the number.'] }, weak);
  await crew.build(doubling);
  await crew.build(tripling, { out: join(crew.cwd, 'next') });
  expect((await learn(crew.options())).runs.map(({ note }) => note)).toEqual(
    Array(2).fill('its first program was the last'),
  );
  const options = { ...crew.options(), adjacent: true };
  await expect(learn({ ...options, settings: { maxTokens: 10 } })).rejects.toMatchObject({ kind: 'budget' });
  await expect(learn(options)).rejects.toThrow('The quota is spent.');
  expect(await learn(options)).toMatchObject({ entries: 2, usage: { calls: 1 } });
});

test("a reviewer gets the instruction from the instructor's pool, by the code before it", async () => {
  const repair = { ...lesson, before: wrongAlways, instruction: 'Multiply, and do not add.' };
  const script = { review: '<INFO> Finished', manual: '# Manual', '': tripler };
  const crew = await taught([repair], script, {});
  const chain = join(crew.cwd, 'reviewed.yaml');
  const steps = [
    { kind: 'write', assistant: 'programmer', prompt: '{{requirement}}' },
    { kind: 'review', assistant: 'reviewer', prompt: '{{code}}' },
  ];
  writeFileSync(
    chain,
    JSON.stringify({ format: 1, name: 'reviewed', description: 'A review.', phases: [{ name: 'all', steps }] }),
  );
  await crew.build(tripling, { settings: { experience: true, chain } });
  const [written, reviewed] = crew.calls.map(({ prompt }) => prompt);
  expect(written).not.toContain('worked example');
  expect(reviewed).toMatch(/\) \+ 1\)[\s\S]*Multiply, and do not add\./);
});

test('a resumed run is shown what it was shown before, whatever the pools hold by then', async () => {
  const refuse = (): never => {
    throw new SurefootError('provider', 'The quota is spent.');
  };
  const crew = await taught([lesson], { '': [refuse, tripler] });
  const { run } = await crew.build(tripling, using);
  await pruneExperience({ minGain: 2 }, crew.options());
  expect((await crew.resume(run)).verdict).toBe('passed');
  expect(crew.calls[0]?.prompt).toContain(advice);
  expect(crew.calls[1]?.prompt).toBe(crew.calls[0]?.prompt);
});

test.each<[string, Partial<Settings>, Partial<Lesson>, RegExp | null]>([
  ['its own requirement, in a build', {}, {}, /\* 2/],
  ['its own requirement, when evaluated', { holdOut: true }, { requirement: ` ${doubling.toUpperCase()}\r\n` }, null],
  ['another requirement, when evaluated', { holdOut: true }, { requirement: tripling }, /\* 2/],
  ['an entry below the floor', {}, { instruction: 'Write a poem.' }, null],
  ['an entry in another language', {}, { language: 'javascript' }, null],
  ['code over the budget', {}, { after: 'x = 1\n'.repeat(1000) }, /interface only/],
  ['an instruction over the budget', { experienceTokens: 10 }, {}, null],
])('what is recalled of %s', async (_name, given, change, expected) => {
  const crew = await taught([{ ...lesson, ...change }], {});
  const host = hostOf(crew.options());
  const settings = { ...(await loadSettings({}, host)), ...given };
  const task = { requirement: doubling, target: { language: 'python', entry: 'main.py', kind: 'command' } } as const;
  const pools = await withStore(host, ({ records }) =>
    openPools({ ...task, languageStated: true }, settings, records, host),
  );
  const model = await host.openModel!({}, host);
  const recalled = await pools.recall({ pool: 'assistant', language: 'python', text: doubling }, model);
  expect(recalled?.text ?? null).toEqual(expected && expect.stringMatching(expected));
});

test('the example is the first thing to go when a prompt does not fit', async () => {
  const crew = await taught([{ ...lesson, after: 'x = 1\n'.repeat(100) }], { '': tripler }, { ...weak, window: 1200 });
  const { run } = await crew.build(`${tripling}\n${'Keep it plain. '.repeat(100)}`, using);
  expect(crew.calls[0]?.prompt).not.toContain(advice);
  const fitted = crew.calls.map(({ key }) => ({ key, reductions: ['left out the worked example'] }));
  expect(await crew.events(run, 'context.fitted')).toMatchObject(fitted);
});

test('the gate finds experience too', async () => {
  const crew = await taught([lesson], { '': [wrongAlways, tripler] });
  const { run } = await crew.build(tripling, { settings: { experience: true, gate: 'always' } });
  const [lookup] = await crew.events(run, 'lookup');
  expect(lookup?.result).toContainEqual(expect.objectContaining({ source: 'experience' }));
});

test('the commands list, show, export, prune and import', async () => {
  const crew = await taught(
    [lesson, { ...lesson, requirement: 'A poem.', gain: 0.6, instruction: '\x1b[2JRhyme.' }],
    {},
  );
  const cli = (...args: string[]) =>
    runCli(['experience', ...args], { cwd: crew.cwd, env: { SUREFOOT_HOME: crew.home } });
  const [best, worst] = JSON.parse((await cli('list', '--json')).stdout).entries;
  expect((await cli()).stdout).toMatch(new RegExp(`${best.id} +1.00 +0 +python +Read the number`));
  expect((await cli('show', worst.id.slice(0, 6))).stdout).toMatch(/A poem\.[\s\S]*\uFFFD\[2JRhyme/);
  expect((await cli('export', 'all.json')).stdout).toBe('Wrote 2 entries to all.json.\n');
  expect((await cli('prune', '--min-gain', '0.9', '--dry-run')).stdout).toContain('Would remove 1 entry.');
  expect(JSON.parse((await cli('prune', '--min-gain', '0.9', '--json')).stdout).pruned).toEqual([worst.id]);

  const path = join(crew.cwd, 'all.json');
  const saved = readFileSync(path, 'utf8');
  writeFileSync(path, `\uFEFF${saved.replaceAll('\n', '\r\n')}`);
  expect((await cli('import', 'all.json')).stdout).toBe('Added 1 entry; 1 known already.\n');
  writeFileSync(path, saved.replace('"gain": 1', '"gain": "high"'));
  const misuses = [
    ['import', 'all.json'],
    ['import', 'none'],
    ['export', 'all.json'],
    ['prune'],
    ['show'],
    ['show', 'x'],
    ['lst'],
  ];
  for (const args of misuses) expect([args, (await cli(...args)).code]).toEqual([args, 2]);
  expect(await listExperience(crew.options())).toHaveLength(2);
});
