import type { HonoRequest } from 'hono';
import { z } from 'zod';
import { SurefootError } from '../../core/error.js';
import { oneOf, strict } from '../../core/schema.js';
import { runStates } from './shapes.js';

const whole = z.coerce.number().int().min(0);
const text = z.string().min(1).optional();
const amount = z.union([z.string(), z.number()]).optional();

export const eventId = whole;
export const blobHash = z.string().regex(/^[0-9a-f]{64}$/, 'A blob is named by 64 hex digits.');

export const runQuery = z.object({
  q: z.string().max(500).default(''),
  state: oneOf('state', runStates).optional(),
  limit: whole.max(1000).default(50),
  offset: whole.default(0),
});

/** The run checks their values. An address or the sandbox cannot be set over HTTP: those come from the user's own settings. */
const settings = strict({
  model: text,
  chain: text,
  language: text,
  testCmd: text,
  install: z.boolean().optional(),
  interactive: z.boolean().optional(),
  seed: amount,
  maxCost: amount,
  maxTokens: amount,
  maxTime: amount,
}).optional();

/** With `repo` it is a change; without, a build. */
export const startBody = strict({ text: z.string(), repo: text, out: text, settings });
export const resumeBody = strict({ feedback: z.string().optional(), out: text, settings });

export function parse<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw new SurefootError('usage', problems.join(' '), { hint: 'docs/openapi.yaml describes each request.' });
}

export async function jsonOf(request: HonoRequest): Promise<unknown> {
  const body = await request.text();
  try {
    return JSON.parse(body || '{}');
  } catch (cause) {
    throw new SurefootError('usage', 'The body of the request is not JSON.', { cause });
  }
}
