import { randomUUID } from 'node:crypto';
import { lookup } from 'node:dns';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import type { IncomingHttpHeaders, Server } from 'node:http';
import { type AddressInfo, isIP, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { SurefootError } from '../core/error.js';
import { hostPattern } from '../core/hosts.js';
import type { Network } from './sandbox.js';
import { scriptCommand } from './script.js';
import type { Daemon } from './services.js';

/** A box's one way out: a proxy in Surefoot's own process, and what the box needs in order to use it. */
export interface Gateway {
  /** Where the proxy listens, for a box with a loopback of its own. */
  socket: string;
  /** Lines for that box's /etc/hosts. */
  names: string[];
  daemon: Daemon | null;
  env: Record<string, string>;
  home: Record<string, string>;
  readable: string[];
  close(): void;
}

export const gatewayInBox = '/run/surefoot-gateway';
/** In the box's home, if the proxy opens TLS in order to add credentials. Java has to be told of it. */
export const proxyAuthority = '.surefoot/proxy.pem';
const trusted = '.surefoot/authorities.pem';
const proxyPortInBox = 43128;

interface Destination {
  host: string;
  port: number;
}

const isLoopback = (host: string): boolean => host === 'localhost' || /^127\.[\d.]+$/.test(host);

function destinationsOf(entry: string): Destination[] {
  const [, host, port] = hostPattern.exec(entry.toLowerCase()) ?? [];
  if (host) return (port ? [Number(port)] : [80, 443]).map((each) => ({ host, port: each }));
  throw new SurefootError('usage', `"${entry}" is not a host.`, {
    hint: 'Write it like api.example.com, *.example.com or example.com:8443.',
  });
}

export async function openGateway(network: Network, ownLoopback: boolean): Promise<Gateway> {
  const allowed = [...new Set(network.hosts)].flatMap(destinationsOf);
  const authorities = authoritiesOf(network);
  const token = ownLoopback ? undefined : randomUUID();
  const { server, authority } = await createProxy(allowed, network.credentials ?? {}, authorities, token);
  const connections = new Set<Socket>();
  server.on('connection', (each) => connections.add(each.on('close', () => connections.delete(each))));
  const folder = ownLoopback ? mkdtempSync(join(tmpdir(), 'surefoot-gateway-')) : '';
  const socket = join(folder, 'socket');
  await once(ownLoopback ? server.listen(socket) : server.listen(0, '127.0.0.1'), 'listening');
  const port = ownLoopback ? proxyPortInBox : (server.address() as AddressInfo).port;
  const proxy = `http://${token ? `srt:${token}@` : ''}127.0.0.1:${port}`;

  // Many programs ignore the proxy variables. So each named host also gets an address on the box's loopback.
  const named = [...new Set(allowed.map(({ host }) => host))].filter((host) => !/^\*/.test(host) && !isIP(host));
  const addresses = new Map(
    named.filter((host) => !isLoopback(host)).map((host, n) => [host, `127.1.${n >> 7}.${(n % 128) + 1}`]),
  );
  const doors = allowed.flatMap((to) => {
    const address = isLoopback(to.host) ? to.host.replace('localhost', '127.0.0.1') : addresses.get(to.host);
    return address ? [{ address, port: to.port, to: `${to.host}:${to.port}` }] : [];
  });
  const argv = scriptCommand(openDoors, {
    socket: gatewayInBox,
    doors: [{ address: '127.0.0.1', port, to: '' }, ...doors],
  });
  const signsLoopback = Object.keys(network.credentials ?? {}).some((origin) => isLoopback(new URL(origin).hostname));
  const direct = signsLoopback ? '' : 'localhost,127.0.0.1,::1';
  const bundles =
    'SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE PIP_CERT CURL_CA_BUNDLE CARGO_HTTP_CAINFO GIT_SSL_CAINFO';
  return {
    socket,
    names: [...addresses].map(([host, address]) => `${address} ${host}`),
    daemon: ownLoopback ? { title: 'The gateway', argv, ready: /^ready$/m } : null,
    env: {
      ...{
        HTTP_PROXY: proxy,
        HTTPS_PROXY: proxy,
        http_proxy: proxy,
        https_proxy: proxy,
        NO_PROXY: direct,
        no_proxy: direct,
      },
      ...(!ownLoopback && { NODE_USE_ENV_PROXY: '1' }),
      ...Object.fromEntries(bundles.split(' ').map((name) => [name, `~/${trusted}`])),
    },
    home: Object.assign(
      { [trusted]: [...authorities, authority].join('\n'), ...(authority && { [proxyAuthority]: authority }) },
      ...(network.settings ?? []).map((settings) => settings(new URL(proxy))),
    ),
    readable: ['/etc/ssl/certs/java', '/etc/pki/java', '/etc/pki/ca-trust/extracted/java'],
    close() {
      server.close();
      for (const each of connections) each.destroy();
      if (folder) rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** The certificates that the user's own tools trust. Nothing else in those files enters the box. */
function authoritiesOf({ authorities = [] }: Network): string[] {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, REQUESTS_CA_BUNDLE } = process.env;
  const system = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];
  const found = [...new Set([SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, REQUESTS_CA_BUNDLE, ...system, ...authorities])]
    .flatMap((file) => (file && existsSync(file) ? readFileSync(file, 'latin1') : []))
    .flatMap((text) => text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []);
  return [...new Set([...found, ...(system.some(existsSync) ? [] : rootCertificates)])];
}

async function createProxy(
  allowed: Destination[],
  credentials: Record<string, string>,
  authorities: string[],
  token: string | undefined,
): Promise<{ server: Server; authority: string }> {
  // The package's front door keeps one list for the whole process; each box needs its own.
  const [{ createHttpProxyServer }, { resolveParentProxy }, { createResolvedAddressGuard }, mitm] = await Promise.all([
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js'),
  ]);
  const signed = Object.keys(credentials).map((origin) => new URL(origin));
  const mitmCA = signed.some(({ protocol }) => protocol === 'https:') ? mitm.createMitmCA({}) : undefined;
  // Its key stays in memory.
  if (mitmCA) await mitm.disposeMitmCA(mitmCA);
  const guard = createResolvedAddressGuard();
  const sign = (scheme: string) => (headers: IncomingHttpHeaders, host: string) => {
    const origin = signed.find(
      (each) => each.hostname === host && each.origin === `${scheme}://${headers.host}`,
    )?.origin;
    if (origin) headers.authorization = credentials[origin];
  };
  const matches = (pattern: string, host: string): boolean =>
    pattern.startsWith('*.')
      ? !isIP(host) && /^[\w.-]+$/.test(host) && host.endsWith(pattern.slice(1))
      : pattern === host;
  const server = createHttpProxyServer({
    filter: (port, host) => allowed.some((each) => each.port === port && matches(each.host, host.toLowerCase())),
    // A name that only a wildcard allows must not lead to this machine.
    lookupFor: (port) => (name, options, done) =>
      (allowed.some(({ host }) => host === name) ? lookup : guard.lookupFor(port))(name, options, done),
    parentProxy: resolveParentProxy(),
    proxyAuthToken: token,
    mitmCA,
    tlsTerminateUpstreamCA: authorities,
    shouldTerminateTLS: (host) => signed.some(({ hostname }) => hostname === host),
    mutateHeaders: sign('https'),
    mutateHeadersPlaintext: sign('http'),
    async filterRequest({ method, url }) {
      const writes =
        !['GET', 'HEAD'].includes(method) && signed.some(({ hostname }) => hostname === new URL(url).hostname);
      return writes ? { action: 'deny', reason: 'The sandbox can only read from this registry.' } : { action: 'allow' };
    },
  });
  return { server, authority: mitmCA?.certPem ?? '' };
}

/** Runs in the box. A door leads to one host through the proxy; the door to nowhere is the proxy itself. */
async function openDoors(
  load: NodeJS.Require,
  { socket, doors }: { socket: string; doors: { address: string; port: number; to: string }[] },
): Promise<void> {
  const net: typeof import('node:net') = load('node:net');
  const http: typeof import('node:http') = load('node:http');
  function join(one: Socket, other: Socket): void {
    one.on('error', () => other.destroy()).pipe(other);
    other.on('error', () => one.destroy()).pipe(one);
  }
  function pass(client: Socket, to: string): void {
    client.on('error', () => {});
    const request = http.request({ socketPath: socket, method: 'CONNECT', path: to });
    request.on('connect', ({ statusCode }, tunnel, head) => {
      if (statusCode !== 200 || client.destroyed) {
        for (const each of [client, tunnel]) each.destroy();
        return;
      }
      client.write(head);
      join(client, tunnel);
    });
    request.on('error', () => client.destroy()).end();
  }
  // Where the box may not use a low port, the proxy variables remain.
  const opening = doors.map(({ address, port, to }) => {
    const server = net.createServer({ allowHalfOpen: true }, (client) =>
      to ? pass(client, to) : join(client, net.connect({ path: socket, allowHalfOpen: true })),
    );
    return new Promise((done) => server.on('error', done).listen(port, address, () => done(null)));
  });
  await Promise.all(opening);
  process.title = 'surefoot-gateway';
  console.log('ready');
}
