import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadChain } from '../src/chain/load.js';
import { build, listRuns, readPrompt, resume, showRun } from '../src/index.js';
import { storeFormat } from '../src/journal/schema.js';
import { runConfidence } from '../src/run/confidence.js';
import { withStore } from '../src/run/host.js';
import { keptChain, keptReplies } from './fixtures/replies.js';
import { runCli } from './support/cli.js';
import { root, scratch, servedModel } from './support/command.js';
import { doubling } from './support/doubler.js';

const fixture = (format: number): string => join(root, `test/fixtures/store-format-${format}.db.gz`);
const env = { PATH: process.env.PATH };

function homeWith(format: number): string {
  const home = scratch();
  writeFileSync(join(home, 'surefoot.db'), gunzipSync(readFileSync(fixture(format))));
  return home;
}

test('a chain of format 1 loads with every key as it was written', () => {
  expect(loadChain(keptChain, root)).toMatchObject(parse(readFileSync(keptChain, 'utf8')));
});

test("the chain of format 1 runs, and today's format of the store has a fixture", async () => {
  const [cwd, home] = [scratch(), scratch()];
  const { server } = await servedModel(keptReplies);
  // A copy, so that the fixture does not record where the checkout is.
  copyFileSync(keptChain, join(cwd, 'kept.yaml'));
  const settings = { chain: 'kept.yaml', model: 'openai:scripted', baseUrl: server.url };
  expect(await build(doubling, { cwd, home, env, settings })).toMatchObject({ verdict: 'passed', usage: { calls: 5 } });
  if (existsSync(fixture(storeFormat))) return;

  const stopping = new AbortController();
  await build(doubling, {
    ...{ cwd, home, env, settings, signal: stopping.signal },
    onEvent: (event) => event.type === 'step.started' && event.kind === 'repeat' && stopping.abort(),
  });
  await withStore({ home, env }, (store) => store.records.put('fixture', 'kept', { kept: true }));
  const db = new Libsql(join(home, 'surefoot.db'));
  db.exec('vacuum; pragma wal_checkpoint(truncate)');
  db.close();
  writeFileSync(fixture(storeFormat), gzipSync(readFileSync(join(home, 'surefoot.db'))));
  expect.fail(`${fixture(storeFormat)} was missing and has been written. Commit it, and never write it again.`);
});

test.each(Array.from({ length: storeFormat }, (_, at) => at + 1))(
  'a store of format %d shows its finished run, and resumes its stopped one',
  async (format) => {
    const place = { home: homeWith(format), env };
    const runs = await listRuns(place);
    expect(runs).toMatchObject([
      { status: 'stopped', requirement: doubling, usage: { calls: 3 } },
      { verdict: 'passed', requirement: doubling, usage: { calls: 5 } },
    ]);
    const [stopped = '', finished = ''] = runs.map(({ run }) => run);
    const { events } = await showRun(finished, place);
    const prompt = await readPrompt(events.find((event) => event.type === 'ask')!.messages, place);
    expect(prompt.at(-1)?.content).toContain('PLAN main.py takes a whole number');
    expect((await runConfidence(finished, place)).measured).toBeTruthy();
    const cwd = scratch();
    const shown = await runCli(['show', finished, '--transcript'], { cwd, env: { SUREFOOT_HOME: place.home } });
    expect(shown.stdout).toMatch(/\* 2\).*PASSED/s);
    const record = await withStore(place, (store) => store.records.get('fixture', 'kept'));
    expect(record).toEqual({ kept: true });

    const { server } = await servedModel(keptReplies);
    const resumed = await resume(stopped, { ...place, cwd, out: 'out', settings: { baseUrl: server.url } });
    expect([resumed.stop, resumed.verdict, server.requests.length]).toEqual([null, 'passed', 2]);
    expect(readFileSync(join(cwd, 'out/main.py'), 'utf8')).toContain('* 2');
  },
);

test('a newer store is refused by name, and left as it was', async () => {
  const home = homeWith(storeFormat);
  const file = join(home, 'surefoot.db');
  const db = new Libsql(file);
  db.exec(`insert into migrations values (${storeFormat + 1}); pragma wal_checkpoint(truncate)`);
  db.close();
  const before = readFileSync(file);
  const { code, stderr } = await runCli(['runs'], { cwd: home, env: { SUREFOOT_HOME: home } });
  expect([code, stderr]).toEqual([3, expect.stringContaining(`${file} has format ${storeFormat + 1}, from a newer`)]);
  expect(readFileSync(file).equals(before)).toBe(true);
});
