import { expect, it, vi } from 'vitest';
import { SurefootError } from '../core/error.js';
import { withRetries } from './retry.js';

const signal = new AbortController().signal;
const busy = (retryAfterMs?: number): SurefootError => new SurefootError('transient', 'Busy.', { retryAfterMs });

it('backs off, then gives up as a provider error', async () => {
  const waits: number[] = [];
  const options = { signal, attempts: 4, baseMs: 2, onRetry: (_: string, ms: number) => void waits.push(ms) };
  await expect(withRetries(() => Promise.reject(busy()), options)).rejects.toMatchObject({
    kind: 'provider',
    message: 'Busy. Gave up after 4 tries.',
  });
  expect(waits).toHaveLength(3);
  expect(waits[2]).toBeGreaterThanOrEqual(6);
});

it('waits as long as the server asks, unless cancelled', async () => {
  const [controller, reason] = [new AbortController(), new Error('stop')];
  const onRetry = vi.fn(() => void setImmediate(() => controller.abort(reason)));
  await expect(withRetries(() => Promise.reject(busy(90_000)), { signal: controller.signal, onRetry })).rejects.toBe(
    reason,
  );
  expect(onRetry.mock.calls).toEqual([['Busy.', 90_000]]);
});

it.each([
  [busy(3_600_000), 'provider'],
  [new SurefootError('overflow', 'Too long.'), 'overflow'],
])('does not try again after %s', async (error, kind) => {
  const attempt = vi.fn(() => Promise.reject(error));
  await expect(withRetries(attempt, { signal, onRetry: () => {} })).rejects.toMatchObject({ kind });
  expect(attempt).toHaveBeenCalledOnce();
});
