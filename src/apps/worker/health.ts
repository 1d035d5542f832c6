import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Registry } from 'prom-client';
import { messageOf, SurefootError } from '../../core/error.js';

/** Each resolves if its service answers. */
type Probes = Record<string, () => Promise<unknown>>;
type Answer = [status: number, type: string, body: string];

const PATIENCE_MS = 2_000;

/** `/healthz`: the process is alive. `/readyz`: it can take a run. `/metrics`: for Prometheus. */
export async function serveHealth(host: string, port: number, registry: Registry, probes: Probes): Promise<Server> {
  async function answer(path: string): Promise<Answer> {
    if (path === '/healthz') return [200, 'text/plain', 'ok\n'];
    if (path === '/metrics') return [200, registry.contentType, await registry.metrics()];
    if (path !== '/readyz') return [404, 'text/plain', 'Try /healthz, /readyz or /metrics.\n'];
    const found = await Promise.all(Object.entries(probes).map(async ([name, probe]) => [name, await works(probe)]));
    return [found.every(([, ok]) => ok) ? 200 : 503, 'application/json', JSON.stringify(Object.fromEntries(found))];
  }
  const server = createServer(async ({ url = '' }, response) => {
    const [status, type, body] = await answer(url.split('?')[0] ?? '').catch((): Answer => [500, 'text/plain', '']);
    response.writeHead(status, { 'content-type': type }).end(body);
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new SurefootError('setup', `The worker cannot listen on ${host}:${port}: ${messageOf(error)}`, {
      hint: 'Choose another --port, or 0 for any free one.',
    });
  });
  return server;
}

function works(probe: () => Promise<unknown>): Promise<boolean> {
  const answered = probe().then(
    () => true,
    () => false,
  );
  return Promise.race([answered, sleep(PATIENCE_MS, false, { ref: false })]);
}
