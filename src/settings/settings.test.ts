import '../papers/index.js';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { hashBytes } from '../core/hash.js';
import {
  homeFolder,
  loadSettings,
  modelForRole,
  overrideSettings,
  type Settings,
  type SettingsInput,
} from './settings.js';

const scratch = mkdtempSync(join(tmpdir(), 'surefoot-settings-'));
afterAll(() => rmSync(scratch, { recursive: true }));

interface Sources {
  given?: SettingsInput;
  env?: NodeJS.ProcessEnv;
  folder?: string;
  own?: string;
  trusted?: boolean;
}

function load({ given = {}, env, folder, own, trusted = true }: Sources): Promise<Settings> {
  const cwd = mkdtempSync(join(scratch, 'work-'));
  const home = join(cwd, 'home');
  mkdirSync(home);
  if (folder !== undefined) writeFileSync(join(cwd, 'surefoot.yaml'), folder);
  if (own !== undefined) writeFileSync(join(home, 'surefoot.yaml'), own);
  const SUREFOOT_TRUST = trusted ? hashBytes((folder ?? '').replace('\uFEFF', '').replaceAll('\r', '')) : '';
  return loadSettings(given, { cwd, env: { SUREFOOT_HOME: home, SUREFOOT_TRUST, ...env }, onEvent: () => {} });
}

async function refusal(sources: Sources): Promise<string> {
  const error = await load(sources).then(
    () => expect.unreachable(),
    (thrown) => thrown,
  );
  expect(error.kind).toBe('usage');
  return `${error.message} ${error.hint}`;
}

describe('sources', () => {
  test.each([undefined, '', '# nothing yet\n', '---\n'])('the defaults hold with the file %j', async (folder) => {
    const defaults = { roles: {}, chain: 'surefoot', sandbox: 'auto', install: false, strict: false, seed: 0 };
    expect(await load({ folder })).toStrictEqual(defaults);
  });

  test('each source beats those after it, and undefined beats nothing', async () => {
    const settings = await load({
      given: { seed: 0, maxTokens: undefined },
      env: { SUREFOOT_SEED: '2', SUREFOOT_MAX_TOKENS: '2', SUREFOOT_CHAIN: '' },
      folder: 'seed: 3\nmaxTokens: 3\nmaxCost: 0',
      own: 'seed: 4\nmaxTokens: 4\nmaxCost: 4\nchain: single',
    });
    expect(settings).toMatchObject({ seed: 0, maxTokens: 2, maxCost: 0, chain: 'single' });
  });

  test('a BOM and CRLF change nothing', async () => {
    const clean = 'model: ollama:qwen3:8b\nstrict: true\nroles:\n  tester: openai:x\n';
    const settings = await load({ folder: `\uFEFF${clean.replaceAll('\n', '\r\n')}` });
    expect(settings).toEqual(await load({ folder: clean }));
    expect(settings).toMatchObject({
      model: 'ollama:qwen3:8b',
      strict: true,
      roles: { tester: { model: 'openai:x' } },
    });
  });

  test('roles merge one by one', async () => {
    const { roles } = await load({
      own: 'roles:\n  tester: {model: "openai:a", window: 9000}',
      env: { SUREFOOT_ROLES: 'ceo=ollama:b, cto=ollama:c' },
      given: { roles: { cto: 'anthropic:d' } },
    });
    expect(roles).toEqual({
      tester: { model: 'openai:a', profile: { window: 9000 } },
      ceo: { model: 'ollama:b' },
      cto: { model: 'anthropic:d' },
    });
  });

  test('an address stays with its provider, and a profile with its model', async () => {
    const own = 'model: openai:a\nbaseUrl: http://127.0.0.1:9/v1\nwindow: 4096';
    const sibling = await load({ own, given: { model: 'openai:b' } });
    expect([sibling.baseUrl, sibling.profile]).toEqual(['http://127.0.0.1:9/v1', undefined]);
    expect(await load({ own, given: { model: 'anthropic:b' } })).not.toHaveProperty('baseUrl');
  });

  test("a role shares the run's server only if it shares its provider", async () => {
    const baseUrl = 'http://127.0.0.1:9/v1';
    const given = { model: 'openai:a', baseUrl, window: 4096, roles: { ceo: 'openai:b', cto: 'anthropic:c' } };
    const settings = await load({ given });
    expect(['tester', 'ceo', 'cto'].map((role) => modelForRole(settings, role))).toEqual([
      { model: 'openai:a', baseUrl, profile: { window: 4096 } },
      { model: 'openai:b', baseUrl },
      { model: 'anthropic:c' },
    ]);
  });

  test('a path is relative to the file that gives it; a hub name is no path', async () => {
    const { chain, model } = await load({ own: 'chain: mine.yaml\nmodel: local:./m.gguf' });
    expect(chain).toMatch(/^\/.*\/home\/mine\.yaml$/);
    expect(model).toMatch(/^local:\/.*\/home\/m\.gguf$/);
    expect((await load({ given: { model: 'local:org/repo:m.gguf' } })).model).toBe('local:org/repo:m.gguf');
  });

  test('neither keys nor the addresses of services are stored', async () => {
    const env = { OPENAI_API_KEY: 'secret', SUREFOOT_DATABASE_URL: 'secret', SUREFOOT_QUEUE_URL: 'secret' };
    expect(JSON.stringify(await load({ env: { ...env, SUREFOOT_BLOB_URL: 'secret' } }))).not.toContain('secret');
  });

  test('the home folder', () => {
    expect(homeFolder({ SUREFOOT_HOME: '/data/sf' })).toBe('/data/sf');
    expect(homeFolder({})).toMatch(/^\/.+\/surefoot$/);
  });

  test('resume changes only what is given', async () => {
    const stored = await load({ given: { model: 'openai:a', seed: 7, maxTokens: 10, maxTime: '1m', strict: true } });
    expect(overrideSettings(stored, { maxTokens: 99 })).toEqual({ ...stored, maxTokens: 99 });
  });
});

describe('mistakes', () => {
  test.each<[Sources, RegExp]>([
    [{ folder: 'modle: x' }, /"modle" in .*surefoot\.yaml is unknown.*"model"/],
    [{ own: 'max_cost: 1' }, /"max_cost".*"maxCost"/],
    [{ own: 'roles:\n  tester:\n    windw: 1' }, /"roles.tester.windw".*"window"/],
    [{ own: 'sandbox: non' }, /"sandbox".*"non".*Did you mean "none"/],
    [{ env: { SUREFOOT_MODLE: 'x' } }, /SUREFOOT_MODLE.*"SUREFOOT_MODEL"/],
    [{ env: { SUREFOOT_QUEUE_URI: 'x' } }, /"SUREFOOT_QUEUE_URL"/],
    [{ env: { SUREFOOT_MAX_TOKENS: '1.5' } }, /SUREFOOT_MAX_TOKENS must be a whole number/],
    [{ env: { SUREFOOT_INSTALL: 'maybe' } }, /true or false, not "maybe"/],
    [{ env: { SUREFOOT_ROLES: 'openai:x' } }, /ROLE=SPEC/],
    [{ given: { model: 'olama:x' } }, /Did you mean "ollama"/],
    [{ given: { model: 'gpt-4.1' } }, /openai:NAME/],
    [{ given: { model: 'openai:' } }, /names no model/],
    [{ given: { maxCost: '' } }, /amount of US dollars/],
    [{ given: { maxCost: -1 } }, /amount of US dollars/],
    [{ given: { baseUrl: 'localhost:8080' } }, /http or https/],
    [{ given: { maxTime: '30' } }, /ambiguous.*30s, 30m/],
    [{ folder: 'maxTime: 30' }, /ambiguous/],
    [{ folder: '- a' }, /must be a map/],
    [{ folder: 'seed: 1\nseed: 2' }, /cannot be read.*line 2/],
  ])('%j', async (sources, expected) => {
    expect(await refusal(sources)).toMatch(expected);
  });

  test.each([
    ['90s', 90_000],
    ['1h30m', 5_400_000],
    ['1.5 hours', 5_400_000],
    [250, 250],
  ])('the duration %j', async (maxTime, ms) => {
    expect((await load({ given: { maxTime } })).maxTimeMs).toBe(ms);
  });

  test.each(['soon', '-5m', '0s', '5 mangoes', '1h 5x', '1,5h', '1y', ''])('%j is no duration', async (maxTime) => {
    expect(await refusal({ given: { maxTime } })).toMatch(/must be a duration/);
  });

  test.each(['http://me:hunter2@127.0.0.1/v1', 'http://127.0.0.1/v1?key=hunter2'])('%s is refused', async (baseUrl) => {
    const said = await refusal({ given: { baseUrl } });
    expect(said).toMatch(/credentials/);
    expect(said).not.toContain('hunter2');
  });
});

describe("the working folder's file", () => {
  const baseUrl = 'http://127.0.0.1:9/v1';
  const own = 'maxCost: 1\nstrict: true';

  test.each([
    'sandbox: none',
    'install: true',
    'model: local:some/model\nwindow: 99',
    `baseUrl: ${baseUrl}`,
    'roles:\n  tester: anthropic:x',
    'testCmd: "true"',
    'chain: ./mine.yaml',
    'chain: home',
    'skip: testing',
    'imageModel: x',
    `imageUrl: ${baseUrl}`,
    'docs: /etc',
    'web: brave',
    'webRecord: x',
    'webReplay: x',
    'maxCost: 2',
    'strict: false',
  ])('%j counts only once it is trusted', async (folder) => {
    const without = await load({ own });
    expect(await load({ own, folder, trusted: false })).toEqual(without);
    expect(await load({ own, folder })).not.toEqual(without);
  });

  test('needs no trust for what is harmless', async () => {
    const folder = 'chain: single\nmaxCost: 0.5\nmaxTime: 1m\nwindow: 4096\neffort: low\ninstall: false\nstrict: true';
    expect(await load({ own, folder, trusted: false })).toEqual(await load({ own, folder }));
  });

  test("is beaten for every role by a flag or a variable, also on resume, while the user's own roles stay", async () => {
    const folder = `model: openai:a\nroles:\n  tester: {baseUrl: "${baseUrl}"}\n  ceo: anthropic:c`;
    const flags = { model: 'openai:b', baseUrl: 'http://127.0.0.1:8/v1' };
    const all = [
      await load({ folder, given: flags }),
      await load({ folder, env: { SUREFOOT_MODEL: flags.model, SUREFOOT_BASE_URL: flags.baseUrl } }),
      overrideSettings(await load({ folder }), flags),
    ];
    for (const settings of all)
      for (const role of ['tester', 'ceo']) expect(modelForRole(settings, role)).toEqual(flags);
    expect((await load({ folder, given: { baseUrl: flags.baseUrl } })).roles).toEqual({});
    expect((await load({ own: folder, given: flags })).roles.ceo).toEqual({ model: 'anthropic:c' });
  });
});
