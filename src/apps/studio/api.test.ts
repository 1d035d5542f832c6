import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { startStudio } from '../../../test/support/studio.js';
import type { Verdict } from '../../core/evidence.js';
import type { Report } from '../../core/result.js';
import { putJson } from '../../journal/json.js';
import { openStore } from '../../journal/open.js';
import { storeBase } from '../../project/base.js';
import { routes } from './api.js';
import { openApi } from './openapi.js';
import type { Calibration, Choices, Problem, RunList, Shared } from './shapes.js';

const target = { language: 'web', entry: 'index.html', kind: 'page' } as const;
const generated = '<script>document.title = "generated"</script>';

async function setUp() {
  const home = mkdtempSync(join(tmpdir(), 'surefoot-studio-'));
  const store = await openStore({ home });
  onTestFinished(async () => {
    await store.close();
    rmSync(home, { recursive: true });
  });
  const hash = await store.blobs.put(generated);
  const definition = await putJson(store.blobs, { chain: { phases: [] }, settings: {} });
  const record = async (run: string, requirement: string, verdict?: Verdict) => {
    const journal = await store.journal(run);
    const task = { requirement, target, languageStated: true };
    await journal.append({
      type: 'run.started',
      task,
      out: '/home/ada/site',
      chain: 'single',
      model: 'local:m',
      definition,
    });
    if (!verdict) return journal;
    const report = {
      verdict,
      checks: [],
      snapshot: { 'index.html': { hash, executable: false } },
    } as unknown as Report;
    await journal.append({ type: 'run.finished', report });
    await journal.release();
    return journal;
  };
  return { home, store, hash, record, ...(await startStudio({ home, cwd: home, env: {} })) };
}

test('the API needs the token, and answers only its own host and origin', async () => {
  const { api, origin, token } = await setUp();
  const withHost = (host: string) =>
    new Promise((resolve) => {
      get(`${origin}/api/runs`, { headers: { host, authorization: `Bearer ${token}` } }, (response) =>
        resolve(response.resume().statusCode),
      );
    });
  expect((await api('/runs', undefined, { Origin: origin })).status).toBe(200);
  expect((await fetch(`${origin}/api/runs`)).status).toBe(401);
  expect((await api('/runs', undefined, { Authorization: 'Bearer other' })).status).toBe(401);
  for (const Origin of ['http://other.test', 'http://127.0.0.1:1', 'null']) {
    expect((await api('/runs', { text: 'x' }, { Origin })).status).toBe(403);
  }
  expect(await Promise.all(['other.test', 'localhost.other.test', 'localhost:8000'].map(withHost))).toEqual([
    403, 403, 200,
  ]);
  expect(await (await fetch(origin)).text()).not.toContain(token);
});

test('runs are searched by every word, filtered by state, and paged', async () => {
  const { api, record } = await setUp();
  await record('a', 'A Tea timer', 'passed');
  await record('b', 'A timer for eggs', 'failed');
  await record('c', 'A shopping list');
  const list = async (query: string) => (await (await api(`/runs?${query}`)).json()) as RunList;
  expect(await list('q=timer+tea')).toMatchObject({ total: 1, runs: [{ run: 'a' }] });
  expect(await list('q=timer&state=failed')).toMatchObject({
    runs: [{ run: 'b' }],
    counts: { passed: 1, failed: 1, running: 0 },
  });
  expect(await list('limit=1&offset=1')).toMatchObject({ total: 3, runs: [{ run: 'b' }] });
});

test.each([
  ['/runs?state=pased', undefined, 400, 'Did you mean "passed"?'],
  ['/runs?limit=-1', undefined, 400, 'limit'],
  ['/runs', '{', 400, 'not JSON'],
  ['/runs', { text: ' ' }, 400, 'The requirement is empty.'],
  ['/runs', { text: 'x', settings: { chain: 'singel' } }, 400, 'There is no chain "singel".'],
  ['/runs', { text: 'x', settings: { sandbox: 'none' } }, 400, 'Unknown setting "sandbox".'],
  ['/runs', { text: 'x'.repeat(2 ** 21) }, 413, '2 MiB'],
  ['/runs/none', undefined, 404, 'There is no run "none".'],
  ['/runs/done/stop', {}, 409, 'not running'],
  ['/runs/done/resume', {}, 409, 'not stopped'],
  ['/runs/done/events?after=x', undefined, 400, 'number'],
  ['/blobs/abc', undefined, 400, '64 hex digits'],
  ['/evaluations/none', undefined, 404, 'no such evaluation'],
])('a bad request to %s says what is wrong (%#)', async (path, body, status, words) => {
  const { api, record, store } = await setUp();
  await record('done', 'A timer', 'passed');
  const response = await api(path, body);
  expect([response.status, ((await response.json()) as Problem).error.message]).toEqual([
    status,
    expect.stringContaining(words),
  ]);
  expect(await store.runs()).toHaveLength(1);
});

test('a body of unstated length is read', async () => {
  const { origin, token } = await setUp();
  const body = new Blob(['{"text": " "}']).stream();
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`${origin}/api/runs`, { method: 'POST', headers, body, duplex: 'half' });
  expect(await response.text()).toContain('The requirement is empty.');
});

test('the event stream goes on after the last id, carries streaming text, and ends with the run', async () => {
  const { api, record } = await setUp();
  const journal = await record('live', 'A timer');
  await journal.append({ type: 'notice', key: 'k', message: 'seen before' });
  await journal.append({ type: 'notice', key: 'k', message: 'missed' });
  journal.stream('reply', 'half a li');
  const { body } = await api('/runs/live/events', undefined, { 'Last-Event-ID': '2' });
  let [text, finished] = ['', false];
  for await (const chunk of body!.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (finished || !text.includes('{"reply":"half a li"}')) continue;
    finished = true;
    await journal.append({ type: 'run.finished', report: { verdict: 'unproven' } as Report });
  }
  expect(text.match(/^id: \d+$/gm)).toEqual(['id: 3', 'id: 4']);
  expect(text).toContain('"status":"finished"');
});

test('a generated page leaves only as a download', async () => {
  const { api, record, hash } = await setUp();
  await record('site', `A page </script>${generated}`, 'passed');
  const [blob, zip, page] = await Promise.all(
    [`/blobs/${hash}`, '/runs/site/archive', '/runs/site/page'].map((path) => api(path)),
  );
  for (const response of [blob!, zip!, page!]) {
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': 'application/octet-stream',
      'content-disposition': expect.stringMatching(/^attachment/),
      'x-content-type-options': 'nosniff',
    });
  }
  expect(strFromU8(unzipSync(new Uint8Array(await zip!.arrayBuffer()))['site/index.html']!)).toBe(generated);
  const html = await page!.text();
  expect([generated, '/home/ada'].filter((text) => html.includes(text))).toEqual([]);
});

test('docs/openapi.yaml is what "npm run openapi" writes from the routes', () => {
  expect(readFileSync(new URL('../../../docs/openapi.yaml', import.meta.url), 'utf8')).toBe(openApi(routes));
});

test('a page to share masks the credentials in the files of an existing project', async () => {
  const { api, store } = await setUp();
  const secret = `ghp_${'A1b2'.repeat(9)}`;
  const [before, after] = ['one', 'two'].map((word) => `TOKEN = "${secret}"\nprint("${word}")\n`) as [string, string];
  const base = await storeBase(store.blobs, null, [{ path: 'main.py', mode: '100644', bytes: Buffer.from(before) }]);
  const repo = { dir: '/home/ada/shop', base, start: {}, deliver: 'patch', editTests: false, examples: true } as const;
  const hash = await store.blobs.put(after);
  const journal = await store.journal('shop');
  await journal.append({
    type: 'run.started',
    task: { requirement: 'Print two.', target, languageStated: true, repo },
    ...{ out: '/home/ada/out', chain: 'change', model: 'local:m' },
    definition: await putJson(store.blobs, { chain: { phases: [] }, settings: {} }),
  });
  const snapshot = { 'main.py': { hash, executable: false } };
  await journal.append({ type: 'revision', key: 'write', parent: {}, snapshot, paths: ['main.py'], origins: [] });

  const page = await (await api('/runs/shop/page')).text();
  const { answers, blobs }: Shared = JSON.parse(/<script id="shared"[^>]*>(.*?)<\/script>/.exec(page)![1]!);
  const masked = (word: string) => expect.stringMatching(`^TOKEN = "<secret-\\w{6}>"\nprint\\("${word}"\\)\n$`);
  expect(answers['/runs/shop/originals']).toEqual({ 'main.py': masked('one') });
  expect(Buffer.from(blobs[hash]!, 'base64').toString()).toEqual(masked('two'));
  expect(page).not.toContain(secret);
});

test('the chains that are offered fit the task', async () => {
  const { fitting } = (await (await (await setUp()).api('/choices')).json()) as Choices;
  const [build, change] = [fitting.build, fitting.change].map((chains) => chains.map(({ name }) => name));
  expect(change).toEqual(['change-single', 'change', 'incident']);
  expect(build).toEqual(expect.arrayContaining(['surefoot', 'single']));
  expect(build).not.toEqual(expect.arrayContaining([expect.stringMatching(/review|change|question/)]));
});

test('calibration begins with the profiles that the gate uses', async () => {
  const { api, store } = await setUp();
  const profile = {
    format: 1,
    model: 'a:m',
    chain: 'ua-chatdev',
    subtask: 'code',
    calibrated: true,
    createdAt: '2030-01-01',
  };
  for (const estimator of ['length', 'mean-prob'])
    await store.records.put('calibration', estimator, { ...profile, estimator });
  const all = (await (await api('/calibration')).json()) as Calibration[];
  expect(all[0]).toMatchObject({ estimator: 'mean-prob', inUse: true });
  expect(all.find(({ model, estimator }) => model === 'a:m' && estimator === 'length')?.inUse).toBe(false);
});
