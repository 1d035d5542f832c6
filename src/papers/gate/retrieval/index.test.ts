import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import {
  braveError,
  braveServer,
  searchKey,
  searxngServer,
  snippet,
  tavilyServer,
} from '../../../../test/support/search-servers.js';
import { openSandbox } from '../../../sandbox/open.js';
import { createRetriever, type RetrieverOptions } from './index.js';
import { rankWithin } from './source.js';

const sandbox = await openSandbox('auto');
const env = { BRAVE_API_KEY: searchKey, TAVILY_API_KEY: searchKey };
const servers = { searxng: searxngServer, brave: braveServer, tavily: tavilyServer };

function folder(): string {
  const dir = mkdtempSync(join(tmpdir(), 'surefoot-retrieval-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

function open(options: Partial<RetrieverOptions>) {
  const notices: string[] = [];
  const retriever = createRetriever({
    sandbox,
    cacheDir: folder(),
    env,
    onNotice: (text) => notices.push(text),
    ...options,
  });
  onTestFinished(retriever.close);
  const ask = (text = 'days month', signal = new AbortController().signal) =>
    retriever.lookUp({ language: 'python', text, symbols: [] }, { packages: [], maxChars: 1000, signal });
  return { ask, notices };
}

test.each(['searxng', 'brave', 'tavily'] as const)('%s answers a long query that holds commands', async (web) => {
  const { ask, notices } = open({ web, searchUrl: (await servers[web]()).url });
  expect(await ask(`!!g :fr <3 days ${'month '.repeat(200)}`)).toEqual([
    { source: 'web', title: 'Days in a month', text: snippet, location: 'https://docs.example/calendar' },
  ]);
  expect(notices).toEqual([]);
});

test.each([
  ['searxng', { status: 403, body: 'Forbidden' }, 'search.formats'],
  ['searxng', { status: 429, body: 'Too Many Requests' }, 'limiter'],
  ['searxng', { status: 302, headers: { location: '/search?format=json' }, body: '' }, '302'],
  ['searxng', { body: '<html>' }, 'search URL'],
  ['brave', braveError(429, 'QUOTA_LIMITED'), 'QUOTA_LIMITED'],
  ['brave', braveError(422, 'SUBSCRIPTION_TOKEN_INVALID'), 'BRAVE_API_KEY'],
  ['tavily', { status: 432, body: {} }, 'limit is reached'],
  ['tavily', { status: 403, body: `${searchKey} is barred` }, '[key] is barred'],
] as const)('%s is asked once, and costs one notice, after %j', async (web, refusal, says) => {
  const server = await servers[web]();
  server.mishaps.push(refusal);
  const { ask, notices } = open({ web, searchUrl: server.url });
  expect([await ask(), await ask()]).toEqual([[], []]);
  expect(notices).toEqual([expect.stringContaining(says)]);
  expect(server.requests).toHaveLength(1);
});

test("Brave's limit for the second is waited out, and an answer without results is no failure", async () => {
  const server = await braveServer();
  server.mishaps.push({ body: { type: 'search' } }, braveError(429, 'RATE_LIMITED'));
  const { ask, notices } = open({ web: 'brave', searchUrl: server.url });
  expect([(await ask()).length, (await ask()).length, notices]).toEqual([0, 1, []]);
});

test("SearXNG's failing engines are reported, and it is asked again", async () => {
  const server = await searxngServer();
  server.mishaps.push({ body: { results: [], unresponsive_engines: [['google', 'CAPTCHA']] } });
  const { ask, notices } = open({ web: 'searxng', searchUrl: server.url });
  expect([(await ask()).length, (await ask()).length]).toEqual([0, 1]);
  expect(notices).toEqual([expect.stringContaining('google: CAPTCHA')]);
});

test('a recording replays with no key and no request', async () => {
  const [server, file] = [await tavilyServer(), join(folder(), 'new/web.jsonl')];
  const live = await open({ web: 'tavily', searchUrl: server.url, webRecord: file }).ask();
  writeFileSync(file, `\uFEFF${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`);
  const { ask, notices } = open({ web: 'tavily', searchUrl: server.url, webReplay: file, env: {} });
  expect([await ask('unheard of'), await ask()]).toEqual([[], live]);
  expect([live.length, notices.length, server.requests.length]).toEqual([1, 1, 1]);
});

test('bad settings are refused at once', () => {
  const dir = folder();
  writeFileSync(join(dir, 'bad.jsonl'), '{"query": 1}\n');
  const bad: Partial<RetrieverOptions>[] = [
    { docs: join(dir, 'none') },
    { web: 'brave', env: {} },
    { web: 'searxng', searchUrl: 'not an address' },
    { webRecord: join(dir, 'web.jsonl') },
    { webReplay: join(dir, 'none') },
    { webReplay: join(dir, 'bad.jsonl') },
  ];
  for (const options of bad) expect(() => open(options)).toThrow(expect.objectContaining({ kind: 'usage' }));
});

test("the user's documents give the section that matches, however they were saved", async () => {
  const [docs, outside] = [folder(), folder()];
  mkdirSync(join(docs, 'api'));
  writeFileSync(
    join(docs, 'guide.md'),
    '\uFEFF# Refunds\r\nCall refund(order, cents).\r\n```\r\n# in cents\r\n```\r\n# Login\r\nUse a token.',
  );
  writeFileSync(join(docs, 'api/ship.HTML'), '<script>parcel</script><h2>Shipping</h2><p>Parcels weigh &lt; 2 kg.</p>');
  writeFileSync(join(docs, 'binary.txt'), '\0');
  writeFileSync(join(outside, 'private.md'), 'refund order');
  symlinkSync(join(outside, 'private.md'), join(docs, 'link.md'));
  const { ask, notices } = open({ docs });
  expect(await ask('python refunding orders')).toMatchObject([
    { title: 'guide.md: Refunds', text: 'Call refund(order, cents).\n# in cents' },
  ]);
  expect(await ask('ship a parcel')).toMatchObject([
    { title: 'api/ship.HTML: Shipping', text: 'Parcels weigh < 2 kg.' },
  ]);
  expect(await ask('python prime token')).toEqual([]);
  expect(notices).toEqual([expect.stringContaining('binary.txt')]);
});

test('an interrupt is no failure of a source', async () => {
  const stop = new AbortController();
  const search = async (): Promise<never> => {
    stop.abort(new Error('Interrupted.'));
    throw stop.signal.reason;
  };
  const { ask, notices } = open({ extra: [{ name: 'a slow source', search }] });
  await expect(ask('days', stop.signal)).rejects.toThrow('Interrupted.');
  expect(notices).toEqual([]);
});

test('passages never pass the budget', () => {
  const passage = fc.record({
    source: fc.constantFrom('library', 'web'),
    title: fc.string(),
    text: fc.string({ maxLength: 200, size: 'max' }),
  });
  const holds = fc.property(fc.array(fc.array(passage)), fc.nat(400), (lists, maxChars) => {
    const kept = rankWithin(lists, maxChars);
    expect(kept.map(({ title, text }) => title + text).join('').length).toBeLessThanOrEqual(maxChars);
  });
  fc.assert(holds, { seed: 1 });
});
