import { expect, it } from 'vitest';
import { sortFailure } from './failure.js';

const endpoint = { label: 'Server', url: new URL('http://127.0.0.1'), headers: {}, keyVariable: 'KEY', key: undefined };

it.each([
  [400, { code: 'context_length_exceeded', message: 'Your input exceeds the context window' }, 'overflow', undefined],
  [400, { type: 'exceed_context_size_error', n_prompt_tokens: 5000, n_ctx: 4096 }, 'overflow', 4096],
  [400, { message: "This model's maximum context length is 8192 tokens. You requested 9000" }, 'overflow', 8192],
  [400, { message: 'prompt is too long: 210000 tokens > 200000 maximum' }, 'overflow', 200_000],
  [400, 'The number of tokens to keep is greater than the context length', 'overflow', undefined],
  [413, { type: 'request_too_large' }, 'overflow', undefined],
  [500, { message: 'Context size has been exceeded.' }, 'transient', undefined],
  [429, { code: 'rate_limit_exceeded' }, 'transient', undefined],
  [429, { message: 'You exceeded your current quota', status: 'RESOURCE_EXHAUSTED' }, 'transient', undefined],
  [529, { type: 'overloaded_error' }, 'transient', undefined],
  [408, '', 'transient', undefined],
  [429, { type: 'insufficient_quota' }, 'provider', undefined],
  [429, { code: 'credit_balance_exhausted' }, 'provider', undefined],
  [429, { code: 'project_spend_limit_exceeded' }, 'provider', undefined],
  [429, { details: { error_code: 'enforced_spend_limit_reached' } }, 'provider', undefined],
  [429, { details: [{ violations: [{ quotaId: 'RequestsPerDayPerProject' }] }] }, 'provider', undefined],
  [400, { message: 'Your credit balance is too low' }, 'provider', undefined],
  [403, { message: 'Flagged' }, 'provider', undefined],
  [200, { type: 'invalid_request_error' }, 'provider', undefined],
  [200, { code: 502 }, 'transient', undefined],
])('sorts %i %j as %s', (status, error, kind, window) => {
  for (const body of [{ error }, error])
    expect(sortFailure(endpoint, { status, body })).toMatchObject({ kind, window });
});

it.each([
  [{ 'retry-after': '7' }, {}, 7000],
  [{ 'retry-after': '7', 'retry-after-ms': '6500' }, {}, 6500],
  [{ 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }, {}, 0],
  [{ 'retry-after': 'soon' }, {}, undefined],
  [{}, { error: { details: [{ retryDelay: '26s' }] } }, 26_000],
])('reads the wait from %j %j', (headers, body, wait) => {
  expect(sortFailure(endpoint, { status: 429, headers, body }).retryAfterMs).toBe(wait);
});

it('obeys x-should-retry', () => {
  expect(sortFailure(endpoint, { status: 500, headers: { 'x-should-retry': 'false' }, body: '' }).kind).toBe(
    'provider',
  );
});
