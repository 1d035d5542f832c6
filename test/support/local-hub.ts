import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';

export type Repo = Record<string, Buffer | string>;

export interface Hub {
  /** An empty folder for this test. */
  modelsDir: string;
  /** `file` is absent for a listing. */
  requests: { repo: string; file?: string; range?: string; authorization?: string }[];
  /** Ways in which downloads go wrong; change them at any time. `bytesLeft` counts down over all connections. */
  faults: { bytesPerConnection?: number; bytesLeft?: number; ignoreRange?: boolean; corrupt?: boolean };
}

/** A model hub on loopback for one test, with HF_ENDPOINT pointed at it. A number in place of a repository is its status. */
export async function startHub(repos: Record<string, Repo | number>): Promise<Hub> {
  const hub: Hub = { modelsDir: await mkdtemp(join(tmpdir(), 'surefoot hub ')), requests: [], faults: {} };
  const server = createServer(({ url = '', headers: { range, authorization } }, response) => {
    const route = /^\/(?:api\/models\/)?([^/]+\/[^/]+)\/(?:tree|resolve\/main\/(.+))/;
    const [, repo = '', file] = route.exec(decodeURIComponent(url)) ?? [];
    hub.requests.push({ repo, file, range, authorization });
    const files = repos[repo] ?? 404;
    if (typeof files === 'number') return response.writeHead(files).end();
    if (!file) return response.end(JSON.stringify(Object.entries(files).map(entryOf)));
    const { faults } = hub;
    const content = Buffer.from(files[file] ?? '');
    if (faults.corrupt) content.reverse();
    const from = range && !faults.ignoreRange ? Number(/\d+/.exec(range)) : 0;
    const body = content.subarray(from);
    const sent = body.subarray(0, Math.min(faults.bytesPerConnection ?? body.length, faults.bytesLeft ?? body.length));
    if (faults.bytesLeft) faults.bytesLeft -= sent.length;
    response.writeHead(from > 0 ? 206 : 200, { 'content-length': body.length }).flushHeaders();
    if (sent.length === body.length) return response.end(body);
    // A client drops what it has not read when the connection breaks, so it is given a moment.
    return response.write(sent, () => setTimeout(() => response.destroy(), 100));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  vi.stubEnv('HF_TOKEN', '');
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
    await rm(hub.modelsDir, { recursive: true });
  });
  return hub;
}

function entryOf([path, content]: [string, Buffer | string]): object {
  const size = Buffer.byteLength(content);
  const lfs = path.endsWith('.json') ? undefined : { oid: createHash('sha256').update(content).digest('hex'), size };
  return { type: 'file', path, size, lfs };
}
