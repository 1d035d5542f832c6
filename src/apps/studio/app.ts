import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { type ErrorKind, messageOf, SurefootError } from '../../core/error.js';
import { stopOf } from '../../core/result.js';
import { needsToken, ownOrigin } from './guard.js';
import type { Problem } from './shapes.js';

const statusOf: Partial<Record<ErrorKind, 400 | 409>> = { usage: 400, lease: 409 };

/** The page holds no data, so it needs no token; everything under /api does. */
export function createApp(api: Hono, html: string, token: string): Hono {
  return new Hono()
    .use(secureHeaders({ xFrameOptions: 'DENY', strictTransportSecurity: false }), ownOrigin)
    .get('/', (c) => {
      // A frame may show one of this studio's running apps, and cannot be led anywhere else.
      c.header('Content-Security-Policy', `frame-src http://*.localhost:${new URL(c.req.url).port || 80}`);
      return c.html(html);
    })
    .use('/api/*', needsToken(token), async (c, next) => {
      await next();
      c.header('Cache-Control', 'no-store');
      c.header('Content-Security-Policy', "sandbox; default-src 'none'");
    })
    .route('/api', api)
    .notFound((c) => c.json(problem('usage', 'There is nothing at this address.'), 404))
    .onError((error, c) => {
      if (error instanceof HTTPException) return c.json(problem('usage', error.message), error.status);
      if (!(error instanceof SurefootError)) {
        return c.json(problem('crashed', messageOf(error), 'This is a fault in Surefoot. Please report it.'), 500);
      }
      return c.json({ error: stopOf(error) }, statusOf[error.kind] ?? 500);
    });
}

function problem(kind: string, message: string, hint?: string): Problem {
  return { error: { kind, message, hint } };
}
