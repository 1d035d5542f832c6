import { expect, test } from 'vitest';
import { modelForRole, type Settings } from '../../settings/settings.js';
import { confine } from './confine.js';

const plain: Settings = { roles: {}, chain: 'surefoot', sandbox: 'auto', install: false, strict: false, seed: 0 };
const [ours, theirs] = ['http://127.0.0.1:1/v1', 'http://127.0.0.1:2/v1'];
const own: Settings = { ...plain, model: 'openai:own', baseUrl: ours };
const sent = (settings: Partial<Settings>): Settings => ({ ...plain, ...settings });

test('the sandbox is off, and packages are installed, only if both sides say so', () => {
  const loose = { sandbox: 'none', install: true } as const;
  const tight = { sandbox: 'auto', install: false };
  expect(confine(sent(loose), own, [])).toMatchObject(tight);
  expect(confine(plain, { ...own, ...loose }, [])).toMatchObject(tight);
  expect(confine(sent(loose), { ...own, ...loose }, [])).toMatchObject(loose);
});

test.each<Partial<Settings>>([
  { model: 'openai:x', baseUrl: theirs },
  { baseUrl: theirs },
  { model: 'anthropic:x', baseUrl: ours },
  { roles: { tester: { baseUrl: theirs } } },
  { roles: { tester: { model: 'ollama:x', baseUrl: ours } } },
  { model: 'local:/models/other.gguf' },
  { docs: '/private' },
  { web: 'brave' },
  { searchUrl: theirs },
  { webRecord: '/file' },
  { webReplay: '/file' },
])('refuses %j', (settings) => {
  expect(() => confine(sent(settings), own, [])).toThrow(expect.objectContaining({ kind: 'usage' }));
});

test("a run gets the worker's model or server where it names none, and may choose an offered one", () => {
  expect(confine(sent({ seed: 7 }), own, [])).toMatchObject({ model: 'openai:own', baseUrl: ours, seed: 7 });
  const mixed = confine(sent({ model: 'anthropic:x', roles: { tester: { model: 'openai:y' } } }), own, []);
  expect([mixed.baseUrl, modelForRole(mixed, 'tester').baseUrl]).toEqual([undefined, ours]);
  const offered = { model: 'openai:x', baseUrl: theirs };
  expect(confine(sent(offered), own, [offered])).toMatchObject(offered);
  expect(confine(mixed, own, [])).toEqual(mixed);
});
