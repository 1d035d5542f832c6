import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import which from 'which';
import { SurefootError } from '../core/error.js';
import type { Service, Tools } from './sandbox.js';

/** A server that starts with a box and ends with it. */
export interface Daemon extends Pick<Tools, 'readable' | 'env'> {
  title: string;
  argv: string[];
  /** What it prints once it listens. */
  ready: RegExp;
}

interface Server {
  title: string;
  named: RegExp;
  variable: string;
  /** The form of its address, for the user to fill in. */
  address: string;
  /** Any of these will do. */
  programs: string[];
  /** Where packages put it without putting it on the PATH. */
  folders: string[];
  cure: string;
  port: number;
  daemon(program: string, port: number, password: string): Omit<Daemon, 'title'>;
}

const servers: Record<Service, Server> = {
  postgres: {
    title: 'PostgreSQL',
    named: /\bpostgres(?:ql)?\b/i,
    variable: 'DATABASE_URL',
    address: 'postgresql://USER:PASSWORD@localhost:5432/DATABASE',
    programs: ['initdb'],
    folders: [
      '/usr/lib/postgresql/*/bin',
      '/usr/pgsql-*/bin',
      '/opt/homebrew/opt/postgresql*/bin',
      '/usr/local/opt/postgresql*/bin',
    ],
    cure: 'sudo apt-get install postgresql, sudo dnf install postgresql-server, or brew install postgresql@17',
    port: 5432,
    daemon(initdb, port, password) {
      const prefix = dirname(dirname(initdb));
      const templates = [
        join(prefix, 'share/postgres.bki'),
        ...expand(join(prefix, 'share/postgresql*/postgres.bki')),
      ].filter(existsSync);
      // The data ends with the box, so nothing is synced.
      const script = `printf %s "$PGPASSWORD" > .pgword
        "$0/initdb" -D .postgres -U "$PGUSER" --pwfile .pgword -A scram-sha-256 -E UTF8 --no-locale --no-sync >&2
        exec "$0/postgres" -D .postgres -h 127.0.0.1 -k '' -F -c shared_buffers=16MB -c max_wal_size=64MB -c lc_messages=C`;
      return {
        argv: ['sh', '-ec', script, dirname(initdb)],
        ready: /ready to accept connections/,
        readable: [dirname(initdb), join(prefix, 'lib'), ...templates.map(dirname)],
        env: {
          DATABASE_URL: `postgresql://surefoot:${password}@127.0.0.1:${port}/postgres`,
          ...{ PGHOST: '127.0.0.1', PGPORT: String(port), PGDATABASE: 'postgres' },
          ...{ PGUSER: 'surefoot', PGPASSWORD: password },
        },
      };
    },
  },
  redis: {
    title: 'Redis',
    named: /\b(?:redis|valkey)\b/i,
    variable: 'REDIS_URL',
    address: 'redis://localhost:6379',
    programs: ['redis-server', 'valkey-server'],
    folders: [],
    cure: 'sudo apt-get install redis-server, sudo dnf install valkey, or brew install redis',
    port: 6379,
    daemon(program, port, password) {
      const guarded = password !== plainPassword;
      return {
        argv: [
          program,
          '--port',
          String(port),
          '--bind',
          '127.0.0.1',
          '--save',
          '',
          ...(guarded ? ['--requirepass', password] : []),
        ],
        ready: /Ready to accept connections/,
        readable: [program, join(dirname(realpathSync(program)), '../lib')],
        env: { REDIS_URL: `redis://${guarded ? `:${password}@` : ''}127.0.0.1:${port}` },
      };
    },
  },
};

const plainPassword = 'surefoot';
const all = Object.keys(servers) as Service[];

/** The servers that a requirement or a manifest names. */
export function servicesNamedIn(text: string): Service[] {
  return all.filter((service) => servers[service].named.test(text));
}

/** The installed servers that a text asks to be used, as against one that it speaks of or wants imitated. */
export function servicesAskedIn(text: string): Service[] {
  const used = text.match(
    /(?<!compatible )\b(?:in|into|to|with|and|by|us(?:e|es|ing)) (?:an? |the |our )?(?:postgres(?:ql)?|redis|valkey)\b(?!-| clone)/gi,
  );
  return servicesNamedIn(used?.join() ?? '').filter(programOf);
}

/** The paths that exist for a pattern in which one name ends in a star. */
function expand(pattern: string): string[] {
  const [, parent = '', start = '', rest = ''] = /^(.*)\/(.*)\*(.*)$/.exec(pattern) ?? [];
  const names = existsSync(parent) ? readdirSync(parent).filter((name) => name.startsWith(start)) : [];
  return names.map((name) => join(parent, name, rest)).filter(existsSync);
}

function programOf(service: Service): string | undefined {
  const { programs, folders } = servers[service];
  const onPath = programs.flatMap((name) => which.sync(name, { nothrow: true }) ?? []);
  const packaged = folders
    .flatMap((folder) => expand(`${folder}/${programs[0]}`))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const found = [...onPath, ...packaged];
  // Redis tells by the name of its link what to be; PostgreSQL's client packages have an initdb and no server.
  if (service === 'redis') return found[0];
  return found.map((path) => realpathSync(path)).find((path) => existsSync(join(dirname(path), 'postgres')));
}

/** The server's program, or a set-up error with its cure. */
export function requireServer(service: Service): string {
  const { title, cure } = servers[service];
  const program = programOf(service);
  if (program) return program;
  throw new SurefootError('setup', `This project needs ${title}, whose server is not installed.`, {
    hint: `Install it: ${cure}. It need not be running: each sandbox starts its own.`,
  });
}

/** What a role must know of a server. */
export function serviceRule(service: Service): string {
  const { title, variable } = servers[service];
  return `An empty ${title} is running: take its address from the variable ${variable}, and set up what you need in it at start.`;
}

/** The shell line with which a user points a delivered program at a server of their own. */
export function serviceSetting(service: Service): string {
  const { title, variable, address } = servers[service];
  return `export ${variable}=${address}  # your ${title}`;
}

export function diagnoseServices(): { title: string; ok: boolean; detail: string; hint?: string }[] {
  return all.map((service) => {
    const { title, cure } = servers[service];
    const program = programOf(service);
    if (program) return { title, ok: true, detail: dirname(program) };
    return {
      title,
      ok: false,
      detail: 'not found, so projects that need it cannot be checked',
      hint: `Install it: ${cure}.`,
    };
  });
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** On a loopback that the host shares, each server gets a free port and a password that nobody can guess. */
export function serviceDaemons(services: Service[], ownLoopback: boolean): Promise<Daemon[]> {
  return Promise.all(
    [...new Set(services)].map(async (service) => {
      const { title, port, daemon } = servers[service];
      const program = requireServer(service);
      return {
        title,
        ...(ownLoopback ? daemon(program, port, plainPassword) : daemon(program, await freePort(), randomUUID())),
      };
    }),
  );
}
