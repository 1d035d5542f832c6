import { request as forward, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import { posix } from 'node:path';
import { unescape as decode } from 'node:querystring';
import { type Duplex, pipeline } from 'node:stream';
import { getMimeType } from 'hono/utils/mime';
import { lastLines } from '../../proof/probes/probe.js';
import type { Address } from '../../proof/probes/start-server.js';
import type { Box, Running } from '../../sandbox/sandbox.js';
import { addingStorage, storagePath, storageScript, withStorage } from './storage.js';

/** What answers the browser for a program in a box. */
export interface Site {
  serve(request: IncomingMessage, response: ServerResponse): void;
  upgrade?(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

/** Model-written code runs in the browser here, so it may reach its own origin and no other. */
const policy = [
  "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:",
  "form-action 'self'",
  "frame-ancestors 'self' http://127.0.0.1:* http://localhost:*",
  'sandbox allow-scripts allow-same-origin allow-forms allow-modals allow-downloads allow-pointer-lock',
].join('; ');
const confining = {
  'content-security-policy': policy,
  'referrer-policy': 'same-origin',
  'x-dns-prefetch-control': 'off',
  'cache-control': 'no-store',
};
/** These would keep the app out of its frame, or have the browser report to another origin. */
const dropped = /^(x-frame-options|content-security-policy.*|report-to|reporting-endpoints|nel|link|alt-svc)$/;

function answer(
  response: ServerResponse,
  status: number,
  body: string | Uint8Array,
  type = 'text/plain; charset=utf-8',
): void {
  response.writeHead(status, { ...confining, 'content-type': type }).end(body);
}

/** As against a piece of HTML that a script fetches. */
const isOpened = (headers: IncomingMessage['headers']): boolean => headers['sec-fetch-dest'] === 'iframe';

/** A page: the files of the box's working folder. */
export function filesSite(box: Box): Site {
  return {
    async serve({ url = '/', headers }, response) {
      if (url === storagePath) return answer(response, 200, storageScript, 'text/javascript');
      const path = posix.join('.', posix.normalize(`/${decode(url.split('?')[0] ?? '')}`));
      for (const name of [path, posix.join(path, 'index.html')]) {
        const bytes = await box.read(name).catch(() => null);
        if (bytes)
          return answer(
            response,
            200,
            /\.html?$/.test(name) && isOpened(headers) ? withStorage(bytes) : bytes,
            getMimeType(name),
          );
      }
      answer(response, 404, 'The project has no such file.');
    },
  };
}

export function serverSite(box: Box, { host, port, running }: Address & { running: Running }): Site {
  // A connection that outlives its request fails when the box closes, with nobody left to hear it.
  const connect = (): Duplex => box.connect({ host, port }).on('error', () => {});
  const ownAddress = new RegExp(`^https?://(localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1?\\]):${port}(?=/|$)/?`);
  const headersOf = ({ headers }: IncomingMessage): OutgoingHttpHeaders => ({
    ...Object.fromEntries(Object.entries(headers).filter(([name]) => !dropped.test(name))),
    ...(headers.location && { location: headers.location.replace(ownAddress, '/') }),
    // In a frame of another site, a browser keeps only such cookies.
    'set-cookie': (headers['set-cookie'] ?? []).map(
      (cookie) => `${cookie.replace(/;\s*(samesite|domain)=[^;]*/gi, '')}; SameSite=None; Secure; Partitioned`,
    ),
    ...confining,
  });
  return {
    serve(request, response) {
      const { method, url: path } = request;
      if (path === storagePath) return answer(response, 200, storageScript, 'text/javascript');
      const headers = { ...request.headers, 'accept-encoding': 'identity' };
      const asked = forward({ method, path, headers, createConnection: connect }, (reply) => {
        const { 'content-type': type, 'content-encoding': encoding } = reply.headers;
        const isPage = isOpened(headers) && type?.startsWith('text/html') && !encoding;
        if (isPage) delete reply.headers['content-length'];
        response.writeHead(Math.max(reply.statusCode ?? 0, 200), headersOf(reply));
        pipeline([reply, ...(isPage ? [addingStorage()] : []), response], () => {});
      });
      asked.on('error', () => {
        if (response.headersSent) response.destroy();
        else answer(response, 502, `The app gave no answer.\n\n${lastLines(running.output().stderr)}`);
      });
      response.on('close', () => asked.destroy());
      request.pipe(asked);
    },
    upgrade({ method, url, rawHeaders }, socket, head) {
      const lines = rawHeaders.map((text, at) => (at % 2 ? `${text}\r\n` : `${text}: `)).join('');
      const inner = connect();
      inner.write(Buffer.concat([Buffer.from(`${method} ${url} HTTP/1.1\r\n${lines}\r\n`, 'latin1'), head]));
      pipeline(socket, inner, socket, () => {});
    },
  };
}
