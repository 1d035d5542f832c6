import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Libsql from 'libsql';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { loadChain } from '../src/chain/load.js';
import { build, listRuns, readPrompt, resume, showRun } from '../src/index.js';
import { storeFormat } from '../src/journal/migrations.js';
import { withStore } from '../src/run/host.js';
import { runConfidence } from '../src/run/inspect.js';
import { keptChange, keptFolder, keptProject, keptSamples } from './fixtures/kept-runs.js';
import { keptRequirement as doubling, keptChain, keptReplies } from './fixtures/replies.js';
import { runCli } from './support/cli.js';
import { root, scratch, servedModel } from './support/command.js';
import { repository } from './support/repository.js';
import { team } from './support/team.js';

/** Each was written by the release that had this format, and is never written again. */
const fixture = (format: number | string): string => join(root, `test/fixtures/store-format-${format}.db.gz`);
const releasedFormats = [1];
const env = { PATH: process.env.PATH };

function homeWith(format: number | string): string {
  const home = scratch();
  writeFileSync(join(home, 'surefoot.db'), gunzipSync(readFileSync(fixture(format))));
  return home;
}

test('a chain of format 1 loads with every key as it was written', () => {
  expect(loadChain(keptChain, root)).toMatchObject(parse(readFileSync(keptChain, 'utf8')));
});

test('the chain of format 1 runs', async () => {
  const { server } = await servedModel(keptReplies);
  const settings = { chain: keptChain, model: 'openai:scripted', baseUrl: server.url };
  const result = await build(doubling, { cwd: scratch(), home: scratch(), env, settings });
  expect(result).toMatchObject({ verdict: 'passed', usage: { calls: 5 } });
});

test.each(releasedFormats)(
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

/** The runs of format 1 on a project, with their folders moved to where this test has them. */
async function projectRuns(damage = '') {
  const [home, repo] = [homeWith('1-projects'), repository(keptProject, false)];
  // The runs name their commit, so it is made again to the second.
  for (const who of ['AUTHOR', 'COMMITTER']) vi.stubEnv(`GIT_${who}_DATE`, '2026-01-01T00:00:00Z');
  repo.git('init', '-qb', 'main');
  repo.commit();
  vi.unstubAllEnvs();
  const db = new Libsql(join(home, 'surefoot.db'));
  const moved = (text: string) =>
    `replace(replace(${text}, '${keptFolder}/stats', '${repo.dir}'), '${keptFolder}', '${home}')`;
  db.exec(`update events set body = ${moved('body')}; update runs set tally = ${moved('tally')}; ${damage}`);
  db.close();
  const [paused = '', review = '', stopped = '', finished = ''] = (await listRuns({ home, env })).map(({ run }) => run);
  return { place: { home, env }, paused, review, stopped, finished };
}

test('the checks of format 1 get their kinds, files and names', async () => {
  const { place, finished, review } = await projectRuns();
  const { report, events } = await showRun(finished, place);
  expect(report?.checks).toMatchObject([
    ...['suite', 'program', 'syntax', 'errors', 'placeholders'].map((kind) => ({ kind })),
    { id: 'test:tests/test_empty.py::test_empty', kind: 'test', file: 'tests/test_empty.py', test: 'test_empty' },
  ]);
  expect(report?.withdrawn).toMatchObject([{ file: 'tests/test_wrong.py', test: 'test_wrong' }]);
  expect(events.findLast((event) => event.type === 'check')?.result.results).toEqual(report?.checks);
  const shown = await runCli(['show', review], { cwd: place.home, env: { SUREFOOT_HOME: place.home } });
  expect(shown.stdout).toContain('Confirmed by a model-written test that fails');
});

test('a change that was stopped in format 1 keeps its withdrawn test out', async () => {
  const { place, stopped } = await projectRuns();
  const crew = team(keptChange);
  const { stop, verdict, report } = await crew.resume(stopped, place);
  expect([stop, verdict, crew.calls]).toEqual([null, 'passed', []]);
  expect(Object.keys(report!.snapshot)).toEqual(['stats.py', 'tests/test_empty.py']);
  expect(report?.withdrawn).toMatchObject([{ file: 'tests/test_wrong.py' }]);
});

test('a build that was paused in format 1 still knows that samples agreed on its tests', async () => {
  const { place, paused } = await projectRuns();
  const crew = team(keptSamples, { strength: 'weak', prefill: false });
  const options = { ...place, out: crew.out, feedback: '' };
  // Its folder for edits has moved, so the question is put once more.
  expect((await crew.resume(paused, options)).stop?.kind).toBe('paused');
  const { report } = await crew.resume(paused, options);
  expect(report?.checks.filter(({ kind }) => kind === 'agreed')).toHaveLength(2);
  expect([crew.read('main.py'), crew.calls]).toEqual([expect.stringContaining('* 2)'), []]);
});

test('a lost blob does not keep a store of format 1 from opening', async () => {
  const lost = "select json_extract(body, '$.state') from events where type = 'step.finished' limit 1";
  const { place, finished } = await projectRuns(`delete from blobs where hash = (${lost})`);
  expect((await showRun(finished, place)).verdict).toBe('passed');
});

test('a newer store is refused by name, and left as it was', async () => {
  const home = homeWith(1);
  const file = join(home, 'surefoot.db');
  const db = new Libsql(file);
  db.exec(`insert into migrations values (${storeFormat + 1}); pragma wal_checkpoint(truncate)`);
  db.close();
  const before = readFileSync(file);
  const { code, stderr } = await runCli(['runs'], { cwd: home, env: { SUREFOOT_HOME: home } });
  expect([code, stderr]).toEqual([3, expect.stringContaining(`${file} has format ${storeFormat + 1}, from a newer`)]);
  expect(readFileSync(file).equals(before)).toBe(true);
});
