import { beforeEach, expect, test, vi } from 'vitest';
import type { RunEvent } from '../../src/core/events.js';
import { hashBytes } from '../../src/core/hash.js';
import { foldRun } from '../../src/journal/fold.js';
import { getJson, putJson } from '../../src/journal/json.js';
import { thisProcess } from '../../src/journal/lease.js';
import { openStore } from '../../src/journal/open.js';
import { newRunId } from '../../src/journal/runs.js';
import type { Journal, Store } from '../../src/journal/store.js';

const odd = 'a\0b\ud800 日本';
const task = {
  requirement: odd,
  target: { language: 'python', entry: 'main.py', kind: 'command' },
  languageStated: false,
} as const;
export const started: RunEvent = { type: 'run.started', task, out: 'out', chain: 'c', model: 'm', definition: 'd' };
const resumed: RunEvent = { type: 'run.resumed', out: 'new', model: 'other', definition: 'd' };
export const notice = (message: string): RunEvent => ({ type: 'notice', key: 'k', message });

function ask(key: string, costUsd: number | null): RunEvent {
  const usage = { promptTokens: 10, completionTokens: 2, cachedTokens: 1, estimated: false, costUsd };
  const result = { text: odd, finish: 'stop', tokens: null, usage } as const;
  return { type: 'ask', key, request: 'r', ms: 1, role: 'r', model: 'm', temperature: 0, messages: 'h', result };
}

/** An empty store's place, and a way into its database from the side. */
export interface Place {
  where: Parameters<typeof openStore>[0];
  sql(statement: string): Promise<unknown>;
}

/** What every store must do, whichever database is under it. */
export function storeSuite(newPlace: () => Promise<Place>): void {
  let where: Place['where'];
  let sql: Place['sql'];
  let store: Store;
  let other: Store;
  let journal: Journal;

  beforeEach(async () => {
    ({ where, sql } = await newPlace());
    [store, other] = await Promise.all([openStore(where), openStore(where)]);
    journal = await store.journal('run1');
    await journal.append(started);
    return async () => {
      vi.useRealTimers();
      await Promise.all([store.close(), other.close()]);
    };
  });

  test('concurrent appends keep their order and their text, past one that is refused', async () => {
    const refused = expect(journal.append(started)).rejects.toThrow('already started');
    const events = Array.from({ length: 30 }, (_, index) => notice(odd + index));
    const recorded = await Promise.all(events.map((event) => journal.append(event)));
    await refused;
    expect(recorded).toMatchObject(events.map((event, index) => ({ ...event, seq: index + 2 })));
    expect(await other.events('run1', 1)).toEqual(recorded);
  });

  test('blobs come back as they were', async () => {
    expect(await getJson(other.blobs, await putJson(store.blobs, { odd }))).toEqual({ odd });
    for (const bytes of [new Uint8Array(), Uint8Array.of(0, 255)]) {
      expect(await other.blobs.get(await store.blobs.put(bytes))).toEqual(bytes);
    }
    await expect(store.blobs.get('absent')).rejects.toMatchObject({ kind: 'setup' });
  });

  test('the summary is the fold of the events, without the gaps after a stop or a crash', async () => {
    const stopped: RunEvent = { type: 'run.stopped', stop: { kind: 'budget', message: 'Spent.' } };
    const start = (await store.events('run1'))[0]!.at;
    vi.useFakeTimers({ toFake: ['Date'] });
    const timeline = [
      [10, ask('a', 1)],
      [20, stopped],
      [500, resumed],
      [505, ask('b', 2)],
      [900, resumed],
    ] as const;
    for (const [ms, event] of timeline) {
      vi.setSystemTime(start + ms);
      await journal.append(event);
    }
    const summary = await other.summary('ru');
    expect(summary).toEqual(foldRun('run1', await other.events('run1')));
    expect(summary).toMatchObject({
      status: 'running',
      stop: null,
      durationMs: 25,
      out: 'new',
      model: 'other',
      requirement: odd,
    });
    expect(summary.usage).toMatchObject({ calls: 2, promptTokens: 20, costUsd: 3 });
    await journal.append(ask('c', null));
    expect((await other.summary('run1')).usage.costUsd).toBeNull();
  });

  test('lists newest first, and finds a run only by a unique start', async () => {
    await (await store.journal('run10')).append(started);
    await expect((await store.journal(newRunId())).append(notice('x'))).rejects.toThrow('must begin');
    expect((await store.runs()).map(({ run }) => run)).toEqual(['run10', 'run1']);
    expect(await store.runs({ offset: 1 })).toEqual([await store.summary('run1')]);
    for (const start of ['run', 'r_n10', '%', '', 'x'])
      await expect(store.summary(start)).rejects.toMatchObject({ kind: 'usage' });
  });

  test('a live local holder keeps an expired lease; one that is replaced is fenced off', async () => {
    await sql('update leases set expires_at = 0');
    await expect(other.journal('run1')).rejects.toMatchObject({ kind: 'lease' });
    const next = await other.journal('run1', { takeOver: true });
    await expect(journal.append(notice('late'))).rejects.toMatchObject({ kind: 'lease' });
    await journal.release();
    expect((await next.append(resumed)).seq).toBe(2);
  });

  test('a process that merely has the id of the holder does not hold the run', async () => {
    await sql(`update leases set holder = '${JSON.stringify({ ...thisProcess(), born: 'earlier' })}'`);
    expect(await other.summary('run1')).toMatchObject({ status: 'stopped', stop: { kind: 'crashed' } });
    await other.journal('run1');
  });

  test('a holder on another machine keeps the run until its lease expires', async () => {
    await sql(`update leases set holder = '${JSON.stringify({ ...thisProcess(), space: 'elsewhere' })}'`);
    await expect(other.journal('run1')).rejects.toMatchObject({ kind: 'lease' });
    await sql('update leases set expires_at = 0');
    await other.journal('run1');
    await expect(journal.append(notice('late'))).rejects.toMatchObject({ kind: 'lease' });
  });

  test('streamed text can be followed until its reply is recorded or retried', async () => {
    journal.stream('a', '\ud83d');
    journal.stream('b', 'first try');
    await expect.poll(() => other.streaming('run1'), { timeout: 20_000 }).toHaveLength(2);
    journal.stream('a', '\ude00');
    journal.stream('b', 'unwritten');
    await journal.append({ type: 'ask.retried', key: 'b', message: '', waitMs: 0 });
    await expect
      .poll(() => other.streaming('run1'), { timeout: 20_000 })
      .toEqual([{ type: 'text', key: 'a', text: '😀' }]);
    await journal.append(ask('a', 0));
    expect(await other.streaming('run1')).toEqual([]);
  });

  test('records are replaced, listed by key and removed within their kind', async () => {
    for (const key of ['b', odd, 'B']) await store.records.put('kind', key, { key });
    await store.records.put('kind', 'b', [odd]);
    await store.records.put('else', 'B', 0);
    await store.records.remove('kind', 'B');
    expect(await other.records.list('kind')).toEqual([
      { key: odd, value: { key: odd } },
      { key: 'b', value: [odd] },
    ]);
    expect([await other.records.get('else', 'B'), await other.records.get('kind', 'B')]).toEqual([0, null]);
    await expect(store.records.put('kind', 'k'.repeat(5000), 1)).rejects.toMatchObject({ kind: 'usage' });
  });

  test('pruning removes old runs and their blobs, and nothing that a held run, a later run or a record needs', async () => {
    const { blobs } = store;
    const names = ['old', 'shared', 'held', 'recorded'];
    const [old, shared, held, recorded] = await Promise.all(names.map((name) => blobs.put(name)));
    await journal.append(notice(await putJson(blobs, { file: held })));
    await store.records.put('experience', 'e', { file: recorded });
    await store.records.put('stop', 'ended', 2);
    const ended = await store.journal('ended');
    for (const event of [started, notice(`${old} ${shared}`)]) await ended.append(event);
    await ended.release();
    await sql('update runs set started_at = 1, updated_at = 1; update blobs set stored_at = 1');
    const later = await store.journal('later');
    for (const event of [started, notice(await blobs.put('shared'))]) await later.append(event);
    await later.release();

    const before = Date.now() - 3_600_000;
    expect(await other.prune(before, { dryRun: true })).toEqual({ runs: 1, blobs: 1 });
    expect(await other.prune(before)).toEqual({ runs: 1, blobs: 1 });
    expect((await store.runs()).map(({ run }) => run)).toEqual(['later', 'run1']);
    expect([await store.events('ended'), await store.records.get('stop', 'ended')]).toEqual([[], null]);
    await expect(blobs.get(old!)).rejects.toThrow('has no blob');
    for (const name of names.slice(1)) expect(hashBytes(await blobs.get(hashBytes(name)))).toBe(hashBytes(name));
  });

  test('refuses newer formats by name', async () => {
    await sql('update events set version = 9; insert into migrations values (77)');
    await expect(store.events('run1')).rejects.toThrow('version 9, from a newer Surefoot');
    await expect(openStore(where)).rejects.toThrow('format 77, from a newer Surefoot');
  });
}
