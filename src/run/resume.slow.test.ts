import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cases, doubler, doubling, wrongAbove, wrongAlways } from '../../test/support/doubler.js';
import { file, team } from '../../test/support/team.js';
import { SurefootError } from '../core/error.js';

const fail = (error: Error) => () => Promise.reject(error);
const hang = (_call: unknown, signal?: AbortSignal) =>
  new Promise<string>((_resolve, reject) => signal?.addEventListener('abort', () => reject(signal.reason)));

describe('resume', () => {
  test('after the last call is lost, pays for that call only and ends like an undisturbed run', async () => {
    const script = { cases, dispute: 'KEEP', write: wrongAbove(10) };
    const calm = team({ fix: doubler, ...script });
    const disturbed = team({ fix: [fail(new SurefootError('provider', 'The quota is spent.')), doubler], ...script });
    const expected = await calm.build(doubling);

    const stopped = await disturbed.build(doubling);
    expect(stopped).toMatchObject({ status: 'stopped', verdict: null, stop: { kind: 'provider' } });
    expect(existsSync(disturbed.out)).toBe(false);
    const resumed = await disturbed.resume(stopped.run);
    expect(disturbed.calls).toEqual([...calm.calls, calm.calls.at(-1)]);
    expect([resumed.report, resumed.usage]).toEqual([expected.report, expected.usage]);

    expect((await disturbed.resume(stopped.run)).report).toEqual(expected.report);
    expect(disturbed.calls).toHaveLength(calm.calls.length + 1);
  });

  test('a passing fault is retried with the same history, and an interrupt stops resumably', async () => {
    const interrupt = new AbortController();
    const dropped = fail(new SurefootError('transient', 'The stream was dropped.'));
    const interrupted = (call: unknown, signal?: AbortSignal) => {
      queueMicrotask(() => interrupt.abort());
      return hang(call, signal);
    };
    const run = team({ write: [dropped, interrupted, doubler] });
    const stopped = await run.build(doubling, { settings: { chain: 'single' }, signal: interrupt.signal });
    expect(stopped.stop?.kind).toBe('interrupted');
    expect((await run.resume(stopped.run)).verdict).toBe('passed');
    expect(new Set(run.calls.map((call) => JSON.stringify(call.request))).size).toBe(1);
  });

  test('a window that the server names is fitted, never with an oversized output limit', async () => {
    const run = team({ write: [fail(new SurefootError('overflow', 'Too long.', { window: 2048 })), doubler] });
    expect((await run.build(doubling, { settings: { chain: 'single' } })).verdict).toBe('passed');
    expect(run.calls[1]?.request.maxTokens).toBeLessThan(2048 - run.calls[1]!.prompt.length / 3.5);
  });
});

describe('caps', () => {
  test.each([
    [{ maxTokens: 900 }, { maxTokens: 9000 }],
    [{ maxCost: 0.9 }, { maxCost: 9 }],
  ])('%j is never passed, and a higher cap finishes the run', async (low, high) => {
    const run = team({ cases, write: `${'Some thoughts. '.repeat(150)}\n${doubler}` }, {}, 0.001);
    const stopped = await run.build(doubling, { settings: low });
    expect(stopped.stop).toMatchObject({ kind: 'budget', hint: expect.stringContaining('--max-') });
    expect(stopped.usage.promptTokens + stopped.usage.completionTokens).toBeLessThanOrEqual(900);
    expect((await run.resume(stopped.run, { settings: high })).verdict).toBe('passed');
    expect(run.keys().filter((key) => key.includes('cases'))).toHaveLength(1);
  });

  test('the time cap ends a call in flight, and can deliver the best so far', async () => {
    const run = team({ cases: '<INFO> None', fix: hang, write: wrongAlways });
    const stopped = await run.build(doubling, { settings: { maxTime: 1 } });
    expect(stopped.stop?.kind).toBe('budget');
    const other = team({ cases: '<INFO> None', 'fix|write': wrongAlways });
    const result = await other.build(doubling, { settings: { maxTokens: 1100, atCap: 'deliver' } });
    expect(result.verdict).toBe('failed');
    expect(other.read('main.py')).toContain('+ 1');
  });

  test('a cost cap on a model with no known price is refused', async () => {
    await expect(team({}, {}, null).build(doubling, { settings: { maxCost: 1 } })).rejects.toThrow(/price.*unknown/);
  });
});

describe('a person in the loop', () => {
  test('feedback reaches the roles, edits by hand are kept, and each pause outlives its process', async () => {
    const polite = file('main.py', '# mine\nimport sys\n# polite\nprint(int(sys.argv[1]) * 2)');
    const run = team({ cases, revise: polite, write: doubler });
    const { run: id, stop } = await run.build(doubling, { settings: { interactive: true } });
    expect([stop?.kind, run.calls]).toEqual(['paused', []]);
    expect((await run.resume(id)).stop?.kind).toBe('paused');
    expect((await run.resume(id, { feedback: '' })).stop?.message).toContain('passed');

    const { dir } = (await run.events(id, 'consult.asked')).at(-1)!;
    writeFileSync(join(dir, 'main.py'), `# mine\n${readFileSync(join(dir, 'main.py'), 'utf8')}`);
    writeFileSync(join(dir, 'NOTES.txt'), 'also mine');
    await run.resume(id, { feedback: 'Add a\npolite comment.' });
    expect(run.calls.at(-1)?.prompt).toMatch(/Add a\npolite comment\.[\s\S]*# mine/);

    writeFileSync(join(dir, 'main.py'), 'print("worse, but mine")\n');
    expect((await run.resume(id, { feedback: '' })).verdict).toBe('failed');
    expect([run.read('main.py'), run.read('NOTES.txt')]).toEqual(['print("worse, but mine")\n', 'also mine']);
  });
});
