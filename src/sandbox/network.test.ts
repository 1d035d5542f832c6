import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { folderWith, openForTest, sh } from '../../test/support/boxes.js';
import type { Box } from './sandbox.js';

// The names under .test are this machine, so that no test asks a name server.
vi.mock('node:dns', async (original) => {
  const dns = await original<typeof import('node:dns')>();
  const lookup = (name: string, options: object, done: () => void) =>
    dns.lookup(name.endsWith('.test') ? '127.0.0.1' : name, options, done);
  return { ...dns, lookup };
});

async function serve(tls?: { key: Buffer; cert: Buffer }): Promise<{ port: number; seen: string[] }> {
  const seen: string[] = [];
  const answer: RequestListener = ({ method, headers }, response) => {
    seen.push(`${method} ${headers.authorization ?? 'anonymous'}`);
    response.end('hello');
  };
  const server = (tls ? createTlsServer(tls, answer) : createServer(answer)).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { port: (server.address() as AddressInfo).port, seen };
}

const curl = async (box: Box, words: string) => (await box.run(sh(`curl -sS ${words} 2>&1`))).stdout;
/** Node's fetch knows nothing of proxies. */
const fetched = async (box: Box, url: string) =>
  (
    await box.run({
      argv: [process.execPath, '-e', `fetch('${url}').then((r) => r.text(), () => 'no way').then(console.log)`],
    })
  ).stdout;

describe.runIf(process.platform === 'linux')('a box with a list of hosts', () => {
  it('reaches those, with the proxy or without, and no other name or port', async () => {
    const [allowed, other] = [await serve(), await serve()];
    const box = await openForTest('auto', {
      network: { hosts: [`API.test:${allowed.port}`, `127.0.0.1:${allowed.port}`] },
    });
    expect(await curl(box, `http://api.test:${allowed.port}`)).toBe('hello');
    expect(await fetched(box, `http://api.test:${allowed.port}`)).toBe('hello\n');
    expect(await fetched(box, `http://127.0.0.1:${allowed.port}`)).toBe('hello\n');
    for (const refused of [`api.test:${other.port}`, `other.test:${allowed.port}`, `127.0.0.1:${other.port}`]) {
      expect(await curl(box, `--noproxy '' http://${refused}`)).toContain('blocked');
      expect(await curl(box, `--noproxy '' --proxytunnel http://${refused}`)).toContain('403');
      expect(await fetched(box, `http://${refused}`)).toBe('no way\n');
    }
    expect([allowed.seen.length, other.seen.length]).toEqual([3, 0]);
  });

  it('takes a name without a port for 80 and 443', async () => {
    const box = await openForTest('auto', { network: { hosts: ['api.test'] } });
    const listening = (await box.run(sh('cat /proc/net/tcp'))).stdout.match(/(?<=0100017F:)\w+/g);
    expect(listening?.map((port) => Number.parseInt(port, 16)).sort()).toEqual([443, 80]);
  });

  it('refuses what is no host', async () => {
    for (const host of ['*', '*.com', 'https://api.test/v1', 'api.test:99999', 'a b']) {
      await expect(openForTest('auto', { network: { hosts: [host] } })).rejects.toThrow('is not a host');
    }
  });
});

it.each(['auto', 'none'] as const)(
  'adds a credential outside the box, for reading from its origin alone (%s)',
  async (mode) => {
    const folder = await folderWith();
    const [key, cert] = [join(folder, 'key'), join(folder, 'cert')];
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=own -addext subjectAltName=DNS:registry.test';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const tls = { key: readFileSync(key), cert: readFileSync(cert) };
    const [closed, open] = [await serve(tls), await serve(tls)];
    const [signed, plain] = [`registry.test:${closed.port}`, `registry.test:${open.port}`];
    const box = await openForTest(mode, {
      network: {
        hosts: [signed, plain],
        credentials: { [`https://${signed}`]: 'Bearer s3cret' },
        authorities: [cert, key],
      },
    });
    expect(await curl(box, `https://${signed} https://${plain}`)).toBe('hellohello');
    await curl(box, `-H 'Host: ${signed}' https://${plain}`);
    expect(await curl(box, `-X PUT https://${signed}`)).toContain('can only read');
    expect(closed.seen).toEqual(['GET Bearer s3cret']);
    expect(new Set(open.seen)).toEqual(new Set(['GET anonymous']));
    expect((await box.run(sh('env; cat ~/.surefoot/*'))).stdout).not.toMatch(/s3cret|PRIVATE KEY/);
  },
);
