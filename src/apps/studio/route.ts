import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import { isError, messageOf, SurefootError } from '../../core/error.js';
import type { RunSummary } from '../../core/result.js';
import type { Store } from '../../journal/store.js';
import type { Host } from '../../run/host.js';
import type { Launcher } from './launcher.js';
import type { RunningApps } from './running-apps.js';

/** What the routes work with. */
export interface Studio {
  store: Store;
  launcher: Launcher;
  host: Host;
  apps: RunningApps;
  /** Files that wait for the request that they go with. */
  uploads: LRUCache<string, { name: string; bytes: Uint8Array }>;
}

interface Call<Query, Body> extends Studio {
  c: Context;
  query: Query;
  body: Body;
  /** The run that the path's `:id` names. */
  run(): Promise<RunSummary>;
}

/** One route: what serves it, and all that docs/openapi.yaml says of it. */
export interface Route<Query = unknown, Body = unknown, Answer = unknown> {
  name: string;
  method: 'get' | 'post';
  path: string;
  summary: string;
  description?: string;
  query?: z.ZodType<Query>;
  headers?: z.ZodObject;
  body?: z.ZodType<Body>;
  /** The schema of a JSON answer, or the media type of a Response. */
  answer: z.ZodType<Answer> | 'application/octet-stream' | 'text/event-stream';
  /** The largest body. By default 2. */
  mostMiB?: number;
  /** By default 200. */
  status?: 202;
  handle(call: Call<Query, Body>): Promise<NoInfer<Answer> | Response>;
}

export const route = <Query, Body, Answer>(described: Route<Query, Body, Answer>): Route => described;

export function createApi(routes: Route[], studio: Studio): Hono {
  const api = new Hono();
  for (const { method, path, status = 200, mostMiB = 2, handle, ...takes } of routes) {
    const tooLarge = (): never => {
      throw new HTTPException(413, { message: `The request is larger than ${mostMiB} MiB.` });
    };
    api[method](path, bodyLimit({ maxSize: mostMiB * 2 ** 20, onError: tooLarge }), async (c) => {
      const run = (): Promise<RunSummary> =>
        studio.store.summary(c.req.param('id') ?? '').catch((error: unknown) => {
          throw isError(error, 'usage') ? notFound(error) : error;
        });
      const query = takes.query && parse(takes.query, c.req.query());
      const body = takes.body && parse(takes.body, jsonOf(await c.req.text()));
      const answer = await handle({ ...studio, c, query, body, run });
      return answer instanceof Response ? answer : c.json(answer, status);
    });
  }
  return api;
}

export function parse<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw new SurefootError('usage', problems.join(' '), { hint: 'docs/openapi.yaml describes each request.' });
}

function jsonOf(body: string): unknown {
  try {
    return JSON.parse(body || '{}');
  } catch (cause) {
    throw new SurefootError('usage', 'The body of the request is not JSON.', { cause });
  }
}

export function notFound(cause: unknown): HTTPException {
  return new HTTPException(404, { message: messageOf(cause), cause });
}

/** What a model wrote leaves only as bytes to save, never as something that a browser would show or run. */
export function attachment(content: Uint8Array | string, name: string): Response {
  return new Response(content, {
    headers: { 'Content-Type': 'application/octet-stream', 'Content-Disposition': `attachment; filename="${name}"` },
  });
}
