import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { LRUCache } from 'lru-cache';
import { messageOf, SurefootError } from '../../core/error.js';
import { type HostOptions, hostOf, withStore } from '../../run/host.js';
import { routes } from './api.js';
import { createApp } from './app.js';
import { createLauncher } from './launcher.js';
import { page } from './page.js';
import { createApi, type Studio } from './route.js';
import { runningApps } from './running-apps.js';

export interface Address {
  origin: string;
  token: string;
  /** The page, with the token in its fragment, which a browser sends to nobody. */
  url: string;
}

interface StudioOptions extends HostOptions {
  /** Any free one by default. */
  port?: number;
  /** Closes the studio, and stops the runs that it started, resumably. */
  signal: AbortSignal;
  onListening(address: Address): void;
}

/** Serves the studio on the loopback until the signal is aborted. */
export async function serveStudio({ port = 0, onListening, ...options }: StudioOptions): Promise<void> {
  const host = hostOf(options);
  const html = await page();
  const token = randomBytes(24).toString('base64url');
  await withStore(host, async (store) => {
    const launcher = createLauncher(host);
    const apps = runningApps(store, host);
    const uploads: Studio['uploads'] = new LRUCache({
      maxSize: 2 ** 29,
      sizeCalculation: ({ bytes }) => bytes.length + 1,
      ttl: 600_000,
      ttlAutopurge: true,
    });
    const app = createApp(createApi(routes, { store, launcher, host, apps, uploads }), html, token);
    // Left to itself, the adapter replaces the global Response, which the model clients in this process use too.
    const studio = getRequestListener((request, env) => app.fetch(standard(request), env), {
      overrideGlobalObjects: false,
    });
    const server = createServer((request, response) => (apps.at(request)?.serve ?? studio)(request, response));
    server.on('upgrade', (request, socket, head) => {
      const upgrade = apps.at(request)?.upgrade;
      if (upgrade) upgrade(request, socket, head);
      else socket.destroy();
    });
    const origin = await listen(server, port);
    onListening({ origin, token, url: `${origin}/#token=${token}` });
    if (!host.signal.aborted) await once(host.signal, 'abort');
    server.close();
    await Promise.all([launcher.close(), apps.close()]);
    server.closeAllConnections();
  });
}

/** The adapter's own kind of request cannot be copied, as it must be for a body of unstated length. */
function standard({ url, method, headers, body, signal }: Request): Request {
  return new Request(url, { method, headers, body, signal, duplex: 'half' });
}

async function listen(server: Server, port: number): Promise<string> {
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause: unknown) => {
    throw new SurefootError('usage', `The studio cannot listen on port ${port}: ${messageOf(cause)}.`, {
      hint: 'Choose another with --port, or leave it out for any free one.',
      cause,
    });
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
