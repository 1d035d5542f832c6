import { stripVTControlCharacters } from 'node:util';
import { SurefootError } from '../../core/error.js';
import type { Endpoint } from './endpoint.js';

/** A server's "no", before it is sorted. An error inside a stream has the status 200. */
export interface Failure {
  status: number;
  body: unknown;
  headers?: Record<string, string | string[] | undefined>;
}

interface ErrorFields {
  message?: unknown;
  detail?: unknown;
  code?: unknown;
  type?: unknown;
  param?: unknown;
}

const spentQuota =
  /insufficient_quota|credit_balance_exhausted|(usage|spend)_limit_(exceeded|reached)|billing_error|credit balance is too low|reached your specified|quotaId":"[^"]{0,80}(PerDay|Daily)|limit: 0\b|free-models-per-day/i;
const overflow =
  /context_length_exceeded|exceed_context_size|maximum (context|model) length|exceeds? the (available )?context|(greater|longer) than the context length|prompt is too long|exceed context limit|input token count.{0,40}exceeds/i;
const namedWindow = [
  /"n_ctx":(\d+)/,
  /maximum (?:context|model) length (?:is|of) (\d+)/i,
  /context length of only (\d+)/i,
  /available context size \((\d+)/i,
  /> (\d+) maximum/,
  /context limit: \d+ \+ \d+ > (\d+)/,
  /tokens allowed \((\d+)/,
];
/** An error inside a 200 has no status of its own, so its type stands for one. */
const statusOfType: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
};

export function sortFailure(endpoint: Endpoint, failure: Failure): SurefootError {
  const { label } = endpoint;
  const status = statusOf(failure);
  const whole = JSON.stringify(failure.body ?? '');
  const said = quote(endpoint, failure);
  if (status === 401) return keyError(endpoint, 'provider');
  if (status === 402 || spentQuota.test(whole)) {
    return new SurefootError('provider', `The quota or credit for ${label} is spent: ${said}`, {
      hint: 'Add credit or raise the limit, then resume the run.',
    });
  }
  if (status === 413 || overflow.test(whole)) {
    const named = namedWindow.map((pattern) => pattern.exec(whole)?.[1]).find(Boolean);
    const window = Number(named) || undefined;
    return new SurefootError('overflow', `The prompt is too long for ${label}: ${said}`, { window });
  }
  const message = `${label} answered ${failure.status === 200 ? 'with an error' : status}: ${said}`;
  const advice = failure.headers?.['x-should-retry'];
  if (advice === 'true' || (advice !== 'false' && (status >= 500 || [408, 409, 429].includes(status)))) {
    return new SurefootError('transient', message, { retryAfterMs: askedWait(failure, whole) });
  }
  const misdirected = status === 404 || status === 405 || status < 400;
  return new SurefootError('provider', message, {
    hint: misdirected ? "Check the model's name and the base URL." : undefined,
  });
}

/** The server's own words are left out, because some repeat the key. */
export function keyError({ label, key, keyVariable }: Endpoint, kind: 'usage' | 'provider'): SurefootError {
  const problem = key ? `refused the key in ${keyVariable}` : `needs a key, and ${keyVariable} is not set`;
  return new SurefootError(kind, `${label} ${problem}.`, { keyVariable });
}

/** The parameter and message of a refused request, in which to look for a feature's name; otherwise empty. */
export function complaintOf(failure: Failure): string {
  const status = statusOf(failure);
  const complaint = `${fieldsOf(failure.body).param ?? ''} ${textOf(failure.body)}`;
  // llama-server and Ollama answer 500 for what a model or its template cannot do.
  const lasting =
    status === 500 && /not support|unsupported|requires --|must alternate|pars(e|ing) (tool|input)/i.test(complaint);
  return lasting || [400, 403, 404, 422, 501].includes(status) ? complaint : '';
}

/** Makes outside text fit for one line of a message. */
export function oneLine({ key }: Endpoint, text: string): string {
  // A stand-in key such as `x` is no secret, and hiding it would garble the line.
  const line = stripVTControlCharacters(key && key.length > 3 ? text.replaceAll(key, '[key]') : text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  if (line.length > 300) return `${line.slice(0, 300)}...`;
  return /[.!?]$/.test(line) ? line : `${line || 'no reason given'}.`;
}

function quote(endpoint: Endpoint, failure: Failure): string {
  return oneLine(endpoint, textOf(failure.body));
}

function fieldsOf(body: unknown): ErrorFields {
  const first: unknown = Array.isArray(body) ? body[0] : body;
  const error = (first as { error?: unknown } | null | undefined)?.error ?? first;
  return typeof error === 'object' && error !== null ? error : { message: error };
}

function textOf(body: unknown): string {
  const fields = fieldsOf(body);
  const text = fields.message ?? fields.detail ?? body ?? '';
  return typeof text === 'string' ? text : JSON.stringify(text);
}

function statusOf({ status, body }: Failure): number {
  if (status !== 200) return status;
  const { code, type } = fieldsOf(body);
  return Number(code) >= 400 && Number(code) < 600 ? Number(code) : (statusOfType[String(type)] ?? 500);
}

function askedWait({ headers = {} }: Failure, body: string): number | undefined {
  const after = String(headers['retry-after']);
  const wait = [
    Number(headers['retry-after-ms']),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
    Number(/"retryDelay":"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
