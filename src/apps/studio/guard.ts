import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { hashBytes } from '../../core/hash.js';

/** Any port, so that `ssh -L` may forward another one. A name that was rebound to 127.0.0.1 is none of these. */
const loopback = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/;

/** Only the studio's own page, or a client that is no page at all, gets an answer. */
export const ownOrigin: MiddlewareHandler = async (c, next) => {
  const host = c.req.header('host') ?? '';
  if (!loopback.test(host)) throw new HTTPException(403, { message: 'The Host header must name the loopback.' });
  const origin = c.req.header('origin');
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new HTTPException(403, { message: 'Requests from other origins are refused.' });
  }
  await next();
};

/** A header and never a cookie: a browser sends cookies to every port of a host, a generated server's included. */
export function needsToken(token: string): MiddlewareHandler {
  const digest = (text: string): Buffer => Buffer.from(hashBytes(text));
  return async (c, next) => {
    if (!timingSafeEqual(digest(c.req.header('authorization') ?? ''), digest(`Bearer ${token}`))) {
      c.header('WWW-Authenticate', 'Bearer');
      throw new HTTPException(401, { message: 'The token is missing, or belongs to an earlier studio.' });
    }
    await next();
  };
}
