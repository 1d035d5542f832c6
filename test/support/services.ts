import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AwsClient } from 'aws4fetch';
import { execa, type Options } from 'execa';
import { Redis } from 'ioredis';
import pRetry from 'p-retry';
import pg from 'pg';
import which from 'which';
import { skipsFor } from './lacking.js';

// Real servers on loopback, each in a temporary folder of its own.

/** Every server's password, so that a test can look for it where it must not be. */
export const password = 'hush-7f3a9c-hush';

const debian = '/usr/lib/postgresql';
const path = [
  process.env.PATH,
  '/usr/sbin',
  ...['servers', 'ollama'].map((name) =>
    fileURLToPath(new URL(`../../node_modules/.cache/surefoot/${name}/bin`, import.meta.url)),
  ),
  ...(existsSync(debian) ? readdirSync(debian).map((version) => join(debian, version, 'bin')) : []),
].join(delimiter);

export const program = (name: string): string => which.sync(name, { path });

export const lacks = (...names: string[]): boolean =>
  skipsFor(names.filter((name) => !which.sync(name, { path, nothrow: true })));

export interface Service {
  url: string;
  /** Ends it without a clean shutdown, does `meanwhile`, and starts it on the same port and data. */
  restart(meanwhile?: () => Promise<unknown>): Promise<void>;
  stop(): Promise<void>;
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Tries for up to two minutes. */
export const until = <T>(attempt: () => Promise<T> | T): Promise<T> =>
  pRetry(attempt, { retries: 1200, factor: 1, minTimeout: 100, maxRetryTime: 120_000 });

interface Recipe {
  url: string;
  dir: string;
  command: [string, ...string[]];
  options?: Options;
  crash?: NodeJS.Signals;
  ready(): Promise<unknown>;
}

async function serve({
  url,
  dir,
  command: [name, ...args],
  options,
  crash = 'SIGKILL',
  ready,
}: Recipe): Promise<Service> {
  async function start(): Promise<() => Promise<unknown>> {
    const server = execa(program(name), args, { ...options, cwd: dir, reject: false, all: true });
    const ended = server.then(({ all }) => Promise.reject(new Error(`${name} ended: ${String(all).slice(-2000)}`)));
    const end = (): Promise<unknown> => {
      server.kill(crash);
      return server;
    };
    await Promise.race([until(ready), ended]).catch((error) => end().then(() => Promise.reject(error)));
    return end;
  }
  let end = await start();
  return {
    url,
    async restart(meanwhile) {
      await end();
      await meanwhile?.();
      end = await start();
    },
    stop: () => end().then(() => rmSync(dir, { recursive: true, force: true })),
  };
}

const folder = (name: string): string => mkdtempSync(join(tmpdir(), `surefoot-${name}-`));

async function fetchOk(request: string | Request): Promise<void> {
  const response = await fetch(request).catch(() => null);
  if (!response?.ok) throw new Error(`Not ready: ${await response?.text()}`);
}

export async function startRedis(): Promise<Service> {
  const [port] = await freePorts(1);
  const url = `redis://:${password}@127.0.0.1:${port}`;
  const settings = `--bind 127.0.0.1 --port ${port} --requirepass ${password} --appendonly yes`;
  async function ready(): Promise<void> {
    const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null }).on('error', () => {});
    await redis.connect().finally(() => redis.disconnect());
  }
  return serve({ url, dir: folder('redis'), command: ['redis-server', ...settings.split(' ')], ready });
}

export async function query<Row extends object>(url: string, statement: string): Promise<Row[]> {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query<Row>(statement).finally(() => client.end())).rows;
}

/** Without `fsync`, data still outlives the server's crash, though not the machine's. */
export async function startPostgres({ fsync = false } = {}): Promise<Service & { newDatabase(): Promise<string> }> {
  const [port] = await freePorts(1);
  const dir = folder('postgres');
  // It refuses to run as root.
  const options = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;
  if (options) chownSync(dir, options.uid, options.gid);
  writeFileSync(join(dir, 'password'), password);
  const init = '-D data -U surefoot --pwfile password -A password -E UTF8 --no-locale --no-sync';
  await execa(program('initdb'), init.split(' '), { ...options, cwd: dir });
  const server = `postgres://surefoot:${password}@127.0.0.1:${port}`;
  const url = `${server}/postgres`;
  const service = await serve({
    url,
    dir,
    options,
    command: ['postgres', '-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', '', '-c', `fsync=${fsync}`],
    // An immediate shutdown: the next start goes through crash recovery.
    crash: 'SIGQUIT',
    ready: () => query(url, 'select 1'),
  });
  let count = 0;
  async function newDatabase(): Promise<string> {
    const name = `store${++count}`;
    await query(url, `create database ${name}`);
    return `${server}/${name}`;
  }
  return { ...service, newDatabase };
}

/** PgBouncer, which lends a connection for one transaction at a time, in front of the database at `address`. */
export async function startPgBouncer(address: string): Promise<Service> {
  const [port] = await freePorts(1);
  const dir = folder('pgbouncer');
  const options = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;
  if (options) chownSync(dir, options.uid, options.gid);
  const url = new URL(address);
  const settings = [
    ...['[databases]', `* = host=127.0.0.1 port=${url.port}`, '[pgbouncer]', 'pool_mode = transaction'],
    ...[
      'listen_addr = 127.0.0.1',
      `listen_port = ${port}`,
      'unix_socket_dir =',
      'auth_type = plain',
      'auth_file = users',
    ],
  ];
  writeFileSync(join(dir, 'users'), `"surefoot" "${password}"\n`);
  writeFileSync(join(dir, 'pgbouncer.ini'), settings.join('\n'));
  url.port = String(port);
  return serve({
    url: url.href,
    dir,
    options,
    command: ['pgbouncer', 'pgbouncer.ini'],
    ready: () => query(url.href, 'select 1'),
  });
}

/** Ollama, with the GGUF file as its one model, `tiny`. */
export async function startOllama(gguf: string): Promise<Service> {
  const [port] = await freePorts(1);
  const dir = folder('ollama');
  const url = `http://127.0.0.1:${port}`;
  const env = { HOME: dir, OLLAMA_HOST: url, OLLAMA_MODELS: join(dir, 'models'), OLLAMA_NO_CLOUD: '1' };
  const ready = (): Promise<void> => fetchOk(`${url}/api/version`);
  // After SIGKILL, its model's own process would stay.
  const service = await serve({ url, dir, options: { env }, command: ['ollama', 'serve'], crash: 'SIGTERM', ready });
  writeFileSync(join(dir, 'Modelfile'), `FROM ${gguf}\nPARAMETER num_thread 1\n`);
  await execa(program('ollama'), ['create', 'tiny'], { env, cwd: dir }).catch((error) =>
    service.stop().then(() => Promise.reject(error)),
  );
  return service;
}

/** SeaweedFS, with one bucket. */
export async function startS3(): Promise<Service & { has(name: string): Promise<boolean> }> {
  const dir = folder('s3');
  const identity = { name: 'test', credentials: [{ accessKey: 'test', secretKey: password }], actions: ['Admin'] };
  writeFileSync(join(dir, 's3.json'), JSON.stringify({ identities: [identity] }));
  const ports = await freePorts(8);
  const listen = ['s3', 'master', 'volume', 'filer'].flatMap((part, index) => [
    `-${part}.port=${ports[2 * index]}`,
    `-${part}.port.grpc=${ports[2 * index + 1]}`,
  ]);
  const settings = [
    ...['-dir=.', '-ip=127.0.0.1', '-ip.bind=127.0.0.1', '-master.telemetry=false', '-master.raftHashicorp'],
    ...['-master.volumeSizeLimitMB=64', '-volume.max=32', '-volume.minFreeSpace=0'],
    ...['-s3', '-s3.config=s3.json', '-s3.ip.bind=127.0.0.1', '-s3.port.iceberg=0'],
    ...[`-filer.localSocket=${dir}/filer.sock`, `-s3.localSocket=${dir}/s3.sock`],
  ];
  const bucket = `127.0.0.1:${ports[0]}/surefoot`;
  const client = new AwsClient({ accessKeyId: 'test', secretAccessKey: password, service: 's3', retries: 0 });
  const service = await serve({
    url: `http://test:${password}@${bucket}`,
    dir,
    command: ['weed', 'server', ...settings, ...listen],
    async ready() {
      await client.fetch(`http://${bucket}`, { method: 'PUT' }).catch(() => null);
      await fetchOk(await client.sign(`http://${bucket}/ready`, { method: 'PUT', body: 'ready' }));
    },
  });
  return { ...service, has: async (name) => (await client.fetch(`http://${bucket}/${name}`, { method: 'HEAD' })).ok };
}

export async function startPrometheus(config: string): Promise<Service> {
  const [port] = await freePorts(1);
  const dir = folder('prometheus');
  writeFileSync(join(dir, 'prometheus.yml'), config);
  const url = `http://127.0.0.1:${port}`;
  return serve({
    url,
    dir,
    command: [
      'prometheus',
      '--config.file=prometheus.yml',
      '--storage.tsdb.path=data',
      `--web.listen-address=127.0.0.1:${port}`,
    ],
    ready: () => fetchOk(`${url}/-/ready`),
  });
}
