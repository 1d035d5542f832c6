import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { messageOf, SurefootError } from '../core/error.js';
import type { Network, Tools } from '../sandbox/sandbox.js';

/** Reads the user's own settings for a package manager into what a box needs, without their credentials. */
export type Registry = (reach: Reach) => Promise<Tools>;

/** For a box that fetches packages. A project's files add no registry. */
export async function registryAccess(registry: Registry): Promise<Tools> {
  const reach = createReach();
  return { ...(await registry(reach)), network: reach.network };
}

/** The same settings for a box that reaches no registry. */
export const toolSettings = (registry: Registry): Promise<Tools> => registry(createReach());

/** Collects what a package manager's settings say about the network. */
export interface Reach {
  network: Required<Network>;
  /** Allows each address in the text, and gives the text back without the logins that they held. */
  allow(text: string): string;
  sign(address: string, authorization: string): void;
}

export const basic = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
const textOf = (path: string | undefined): string => (path && existsSync(path) ? readFileSync(path, 'utf8') : '');
export const inHome = (path: string): string => join(homedir(), path);
export const inConfig = (path: string): string => join(process.env.XDG_CONFIG_HOME ?? inHome('.config'), path);
export const secret = /auth|token|pass|secret|key|credential|login|user|email|otp/i;
export const withoutLogins = (text: string): string => text.replace(/(:\/\/)[^/\s]*@/g, '$1');

function createReach(): Reach {
  const network: Required<Network> = { hosts: [], credentials: {}, authorities: [], settings: [] };
  function sign(address: string, authorization: string): void {
    const url = /https?:\/\/\S+/.exec(address)?.[0] ?? '';
    if (URL.canParse(url)) network.credentials[new URL(url).origin] = authorization;
  }
  function allow(text: string): string {
    for (const address of text.match(/https?:\/\/[^\s,|]+/g) ?? []) {
      if (!URL.canParse(address)) continue;
      const { hostname, port, protocol, username, password } = new URL(address);
      network.hosts.push(`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`);
      if (username || password) sign(address, basic(decodeURIComponent(username), decodeURIComponent(password)));
    }
    return withoutLogins(text);
  }
  return { network, allow, sign };
}

/** pip, uv and Go look here for a host's login. */
export function signFromNetrc({ network, sign }: Reach): void {
  for (const entry of textOf(process.env.NETRC ?? inHome('.netrc'))
    .split(/\bmachine\s+/)
    .slice(1)) {
    const field = (name: string): string => new RegExp(`\\s${name}\\s+(\\S+)`).exec(entry)?.[1] ?? '';
    for (const host of network.hosts.filter((each) => each.startsWith(`${entry.split(/\s/)[0]}:`))) {
      sign(`https://${host}`, basic(field('login'), field('password')));
    }
  }
}

/** The pairs of INI-like files, whatever their section; an indented line goes on with the one above. Later ones win. */
export function pairsOf(paths: (string | undefined)[], pair: RegExp): Map<string, string> {
  const lines = paths.flatMap((path) =>
    textOf(path)
      .replace(/\r?\n[ \t]+(?![#;]|[\w@/:.-]+\s*=\s)/g, ' ')
      .split(/\r?\n/),
  );
  const matches = lines.map((line) => pair.exec(line.trim()));
  return new Map(
    matches.flatMap((match) => (match ? [[match[1] ?? '', match[2]?.replace(/^(["'])(.*)\1$/, '$2') ?? '']] : [])),
  );
}

export type Table = { [key: string]: unknown };
export const tableOf = (value: unknown): Table => (typeof value === 'object' && value !== null ? (value as Table) : {});

export function parsed(path: string, parse: (text: string) => unknown): Table {
  try {
    return tableOf(parse(textOf(path)));
  } catch (error) {
    // A parser quotes the line, which may hold a password.
    throw new SurefootError('setup', `Could not read ${path}: ${messageOf(error).split('\n')[0]}`, {
      hint: 'Mend that file.',
    });
  }
}

/** A copy without the keys that name a secret, in which each text has passed through `clean`. */
export function cleaned(value: unknown, clean: (text: string) => string): unknown {
  if (typeof value === 'string') return clean(value);
  if (Array.isArray(value)) return value.map((each) => cleaned(each, clean));
  if (typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([key, each]) => typeof each === 'object' || !secret.test(key));
  return Object.fromEntries(kept.map(([key, each]) => [key, cleaned(each, clean)]));
}

export const picked = (table: Table, keys: string[]): Table =>
  Object.fromEntries(keys.filter((key) => key in table).map((key) => [key, table[key]]));
