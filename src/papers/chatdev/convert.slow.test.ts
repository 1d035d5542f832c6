import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { desk, withExample } from '../../../test/support/desk.js';
import { doubler, doubling, wrongAlways } from '../../../test/support/doubler.js';
import { file, team } from '../../../test/support/team.js';
import { loadChain } from '../../chain/load.js';
import { toYaml } from '../../chain/print.js';
import { build } from '../../run/start/build.js';

const phase = (name: string) => ({ phase: name, phaseType: 'SimplePhase', max_turn_step: 1, need_reflect: 'False' });
const loop = (name: string, ...inner: string[]) => ({
  phase: name,
  phaseType: 'ComposedPhase',
  cycleNum: 2,
  Composition: inner.map(phase),
});

function company(dir: string, files: Record<string, unknown>): string {
  mkdirSync(dir, { recursive: true });
  for (const [name, value] of Object.entries(files))
    writeFileSync(join(dir, `${name}.json`), `\uFEFF${JSON.stringify(value)}`);
  return dir;
}

test('an old company runs with its own prompts and roles, and converts to an equal chain', async () => {
  const run = team({
    modality: '<INFO> Script',
    technology: '<INFO> Python',
    Coding: doubler,
    CodeReviewComment: '<INFO> Finished',
    EnvironmentDoc: file('requirements.txt', '# none'),
    Manual: file('manual.md', '# Manual'),
  });
  const chain = company(join(run.cwd, 'Old'), {
    ChatChainConfig: {
      brainstorming: 'False',
      gui_design: 'FALSE',
      git_management: 'True',
      web_spider: 'true',
      background_prompt: 'Acme {{x}}.',
    },
    RoleConfig: { Programmer: ['{chatdev_prompt}', 'You are the {assistant_role} for: {task}'] },
    PhaseConfig: {
      Coding: {
        assistant_role_name: 'Programmer',
        user_role_name: 'Chief_Technology_Officer',
        phase_prompt: ['A {modality}{gui}, with {{{{braces}}}} {{{language}}} {oops}'],
      },
    },
  });
  const result = await run.build(doubling, { settings: { chain } });
  expect(result.verdict).toBe('passed');
  expect(run.calls[2]?.prompt).toContain('Acme {{x}}.\n\nYou are the Programmer for: main.py takes');
  expect(run.calls[2]?.prompt).toContain('A Script, with {{braces}} {Python} {oops}');
  const named = (await run.events(result.run, 'notice')).map(({ message }) => message);
  expect(named).toEqual([expect.stringContaining('web_spider'), expect.stringContaining('"oops"')]);

  writeFileSync(join(run.cwd, 'old.yaml'), toYaml(loadChain(chain, '.')));
  expect(loadChain('old.yaml', run.cwd)).toEqual(loadChain(chain, '.'));
});

test('the human and art modes run to the end, and a phase that needs Python is named', async () => {
  const run = team({
    'image.0': '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1"/></svg>',
    images: 'logo.png: a logo',
    CodeReviewHuman: doubler,
    'Coding|ArtIntegration': wrongAlways,
  });
  const steps = [
    phase('Coding'),
    phase('Poetry'),
    loop('Art', 'ArtDesign', 'ArtIntegration'),
    loop('HumanAgentInteraction', 'CodeReviewHuman'),
  ];
  const chain = company(join(run.cwd, 'Mine'), { ChatChainConfig: { chain: steps } });
  expect(loadChain(chain, '.').remarks).toEqual([expect.stringContaining('"Poetry"')]);
  const { run: id } = await run.build(doubling, { settings: { chain } });
  await run.resume(id, { feedback: 'Double it.' });
  expect(run.calls.at(-1)?.prompt).toContain('Double it.');
  expect((await run.resume(id, { feedback: '' })).verdict).toBe('passed');
  expect(readdirSync(run.out)).toContain('logo.png');
});

test('the incremental mode starts from a copy of existing code, without its secrets', async () => {
  const run = team({ Comment: ['It adds one.', '<INFO> Finished'], Modification: doubler });
  const steps = [loop('CodeReview', 'CodeReviewComment', 'CodeReviewModification')];
  const chain = company(join(run.cwd, 'Inc'), { ChatChainConfig: { chain: steps, incremental_develop: 'True' } });
  await expect(run.build(doubling, { settings: { chain } })).rejects.toMatchObject({
    hint: expect.stringContaining('--path'),
  });

  const from = company(join(run.cwd, 'old'), {});
  writeFileSync(join(from, 'main.py'), 'import sys\nprint(int(sys.argv[1]) + 1)\n');
  writeFileSync(join(from, '.env'), 'PASSWORD=planted');
  const result = await build(doubling, { ...run.options({ settings: { chain }, out: run.out }), from });
  expect(result.verdict).toBe('passed');
  expect(run.calls[0]?.prompt).toContain('+ 1');
  expect(JSON.stringify(run.calls)).not.toContain('planted');
  expect(readFileSync(join(from, 'main.py'), 'utf8')).toContain('+ 1');
});

test("ChatDev's command line works, and chains names a broken file", async () => {
  const { cwd, server, run } = await desk();
  const dir = company(join(cwd, 'CompanyConfig/Mine'), { ChatChainConfig: { chain: [phase('Coding')] } });
  const words = [
    '--task',
    withExample,
    '--name',
    'Hello',
    '--org',
    'Acme',
    '--config',
    'Mine',
    '--model',
    'openai:scripted',
  ];
  const { stdout } = await run(['build', ...words, '--json'], { env: { BASE_URL: server.url } });
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: 'passed',
    chain: 'Mine',
    out: expect.stringMatching(/WareHouse\/Hello_Acme_\d{14}$/),
  });

  expect((await run(['chains', 'show', dir])).stdout).toContain('Coding: write cto → programmer');
  expect((await run(['chains'])).stdout).toMatch(/^chatdev +The ChatDev/m);
  writeFileSync(join(dir, 'RoleConfig.json'), '{"Programmer": [}');
  expect(await run(['chains', 'validate', dir])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('RoleConfig.json'),
  });
});
