import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import which from 'which';
import { messageOf, SurefootError } from '../core/error.js';
import { combined, type Network, type Tools } from './sandbox.js';

export type Registry = 'npm' | 'pypi' | 'go' | 'cargo' | 'maven';

/** The user's own settings for these package managers, without credentials. A project's files add no registry. */
export async function registryAccess(...registries: Registry[]): Promise<Tools> {
  return combined(
    await Promise.all(
      registries.map(async (registry) => {
        const reach = createReach();
        const tools = await readers[registry](reach);
        return { ...tools, network: reach.network };
      }),
    ),
  );
}

/** The same settings for a box that reaches no registry. */
export async function toolSettings(...registries: Registry[]): Promise<Tools> {
  const { network: _none, ...settings } = await registryAccess(...registries);
  return settings;
}

/** Collects what a package manager's settings say about the network. */
interface Reach {
  network: Required<Network>;
  /** Allows each address in the text, and gives the text back without the logins that they held. */
  allow(text: string): string;
  sign(address: string, authorization: string): void;
}

const basic = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
const textOf = (path: string | undefined): string => (path && existsSync(path) ? readFileSync(path, 'utf8') : '');
const inHome = (path: string): string => join(homedir(), path);
const inConfig = (path: string): string => join(process.env.XDG_CONFIG_HOME ?? inHome('.config'), path);
const secret = /auth|token|pass|secret|key|credential|login|user|email|otp/i;
const withoutLogins = (text: string): string => text.replace(/(:\/\/)[^/\s]*@/g, '$1');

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
function signFromNetrc({ network, sign }: Reach): void {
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
function pairsOf(paths: (string | undefined)[], pair: RegExp): Map<string, string> {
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

type Table = { [key: string]: unknown };
const tableOf = (value: unknown): Table => (typeof value === 'object' && value !== null ? (value as Table) : {});

function parsed(path: string, parse: (text: string) => unknown): Table {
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
function cleaned(value: unknown, clean: (text: string) => string): unknown {
  if (typeof value === 'string') return clean(value);
  if (Array.isArray(value)) return value.map((each) => cleaned(each, clean));
  if (typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([key, each]) => typeof each === 'object' || !secret.test(key));
  return Object.fromEntries(kept.map(([key, each]) => [key, cleaned(each, clean)]));
}

const picked = (table: Table, keys: string[]): Table =>
  Object.fromEntries(keys.filter((key) => key in table).map((key) => [key, table[key]]));

async function npm({ allow, sign, network }: Reach): Promise<Tools> {
  const env = (name: string): string | undefined =>
    process.env[`npm_config_${name}`] ?? process.env[`NPM_CONFIG_${name.toUpperCase()}`];
  const files = [
    '/etc/npmrc',
    env('globalconfig') ?? join(process.execPath, '../../etc/npmrc'),
    env('userconfig') ?? inHome('.npmrc'),
  ];
  const all = pairsOf(files, /^([^#;=\s][^=\s]*)\s*=\s*(.*)$/);
  const expanded = (key: string): string =>
    (all.get(key) ?? '').replace(/\$\{(\w+)\??\}/g, (_, name) => process.env[name] ?? '');
  all.set('registry', env('registry') ?? all.get('registry') ?? 'https://registry.npmjs.org/');
  const registries = new Map(
    [...all.keys()].filter((key) => /^(@.+:)?registry$/.test(key)).map((key) => [key, allow(expanded(key))]),
  );
  for (const address of registries.values()) {
    const scopes = [...all.keys()]
      .filter((key) => key.startsWith('//'))
      .map((key) => key.slice(0, key.lastIndexOf(':')));
    const own = scopes.filter((scope) => `${address.replace(/^\w+:/, '')}/`.startsWith(scope.replace(/\/?$/, '/')));
    const [scope] = own.sort((a, b) => b.length - a.length);
    const [token, auth, user, password = ''] = ['_authToken', '_auth', 'username', '_password'].map((name) =>
      expanded(`${scope}:${name}`),
    );
    if (token) sign(address, `Bearer ${token}`);
    else if (auth) sign(address, `Basic ${auth}`);
    else if (user) sign(address, basic(user, Buffer.from(password, 'base64').toString()));
  }
  const registry = registries.get('registry') ?? '';
  // Yarn's lock files name its own alias of the public registry.
  if (registry.startsWith('https://registry.npmjs.org')) allow('https://registry.yarnpkg.com');
  if (all.has('cafile')) network.authorities.push(expanded('cafile'));
  const ofHost = /^\/\/|proxy|^ca|cert|^(prefix|tmp|store-dir|init[.-].*|script-shell|shell)$/;
  const plain = [...all].filter(([key, value]) => !secret.test(key) && !ofHost.test(key) && !value.includes('${'));
  const lines = [...new Map([...plain, ...registries, ['audit', 'false'], ['update-notifier', 'false']])];
  return {
    home: { '.npmrc': lines.map(([key, value]) => `${key}=${withoutLogins(value)}\n`).join('') },
    env: { COREPACK_NPM_REGISTRY: registry.replace(/\/$/, ''), YARN_NPM_REGISTRY_SERVER: registry },
  };
}

async function pypi(reach: Reach): Promise<Tools> {
  const { parse, stringify } = await import('smol-toml');
  const usual = ['/etc/xdg/pip/pip.conf', '/etc/pip.conf', inHome('.pip/pip.conf'), inConfig('pip/pip.conf')];
  const files = [...usual, inHome('Library/Application Support/pip/pip.conf'), process.env.PIP_CONFIG_FILE];
  const pairs = [...pairsOf(files, /^([\w-]+)\s*[=:]\s*(.*)$/)];
  const all = {
    ...Object.fromEntries(pairs.map(([key, value]) => [`PIP_${key.toUpperCase().replaceAll('-', '_')}`, value])),
    ...process.env,
  };
  const known =
    /^(PIP|UV)_((EXTRA_)?INDEX_URL|(DEFAULT_|NO_)?INDEX|INDEX_STRATEGY|FIND_LINKS|(TRUSTED|INSECURE)_HOST|(DEFAULT_|HTTP_)?TIMEOUT|(ONLY|NO|PREFER)_BINARY)$/;
  const env = Object.fromEntries(
    Object.entries(all).flatMap(([name, value]) => (value && known.test(name) ? [[name, reach.allow(value)]] : [])),
  );
  const uvFiles = ['/etc/uv/uv.toml', process.env.UV_CONFIG_FILE ?? inConfig('uv/uv.toml')];
  const uvKeys = ['index', 'index-url', 'extra-index-url', 'index-strategy', 'find-links', 'exclude-newer', 'pip'];
  const uv = tableOf(
    cleaned(picked(Object.assign({}, ...uvFiles.map((path) => parsed(path, parse))), uvKeys), reach.allow),
  );
  const indexes = (Array.isArray(uv.index) ? uv.index : []).map(tableOf);
  for (const { name, url } of indexes) {
    const login = (part: string): string =>
      process.env[`UV_INDEX_${String(name).toUpperCase().replace(/\W/g, '_')}_${part}`] ?? '';
    if (login('PASSWORD')) reach.sign(String(url), basic(login('USERNAME'), login('PASSWORD')));
  }
  // Who has told only one of the two installers of an index means it for both.
  const uvIndex =
    env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL ?? uv['index-url'] ?? indexes.find((each) => each.default)?.url;
  if (env.PIP_INDEX_URL && !uvIndex) env.UV_DEFAULT_INDEX = env.PIP_INDEX_URL;
  if (uvIndex) env.PIP_INDEX_URL ??= String(uvIndex);
  if (!env.PIP_INDEX_URL || reach.network.hosts.includes('pypi.org:443'))
    reach.allow('https://pypi.org https://files.pythonhosted.org');
  signFromNetrc(reach);
  if (all.PIP_CERT) reach.network.authorities.push(all.PIP_CERT);
  return {
    env: { ...env, PIP_DISABLE_PIP_VERSION_CHECK: '1' },
    home: { '.config/uv/uv.toml': stringify(uv) },
    readable: `${env.PIP_FIND_LINKS ?? ''} ${env.UV_FIND_LINKS ?? ''}`.split(/[\s,]+/).filter(isAbsolute),
  };
}

async function go(reach: Reach): Promise<Tools> {
  const files = [inHome('Library/Application Support/go/env'), process.env.GOENV ?? inConfig('go/env')];
  const saved = pairsOf(files, /^(\w+)=(.*)$/);
  const names = 'GOPROXY GOSUMDB GOPRIVATE GONOPROXY GONOSUMDB GOINSECURE GOFLAGS GOEXPERIMENT CGO_ENABLED'.split(' ');
  const given = names
    .map((name) => [name, process.env[name] || saved.get(name) || ''] as const)
    .filter(([, value]) => value);
  const env = Object.fromEntries(given);
  env.GOPROXY = reach.allow(env.GOPROXY ?? 'https://proxy.golang.org,direct');
  // The public proxy sends large modules from its store.
  if (env.GOPROXY.includes('//proxy.golang.org')) reach.allow('https://storage.googleapis.com');
  const [database = '', address] = (env.GOSUMDB ?? 'sum.golang.org').split(' ');
  if (database !== 'off') reach.allow(address ?? `https://${database.split('+')[0]}`);
  if (env.GOSUMDB) env.GOSUMDB = withoutLogins(env.GOSUMDB);
  signFromNetrc(reach);
  return { env };
}

async function cargo({ allow, sign, network }: Reach): Promise<Tools> {
  const { parse, stringify } = await import('smol-toml');
  const folder = process.env.CARGO_HOME ?? inHome('.cargo');
  const read = (name: string): Table => ({
    ...parsed(join(folder, name), parse),
    ...parsed(join(folder, `${name}.toml`), parse),
  });
  const [config, logins] = [read('config'), read('credentials')];
  const registries = tableOf(config.registries);
  const variable = (name: string, key: string): string =>
    `CARGO_REGISTRIES_${name.toUpperCase().replaceAll('-', '_')}_${key}`;
  for (const [name, index] of Object.entries(process.env)) {
    const [, word] = /^CARGO_REGISTRIES_(\w+)_INDEX$/.exec(name) ?? [];
    if (word)
      registries[Object.keys(registries).find((each) => variable(each, 'INDEX') === name) ?? word.toLowerCase()] = {
        index,
      };
  }
  const kept = tableOf(cleaned({ ...picked(config, ['source', 'net']), registries }, allow));
  for (const [name, registry] of Object.entries(tableOf(kept.registries))) {
    const token =
      process.env[variable(name, 'TOKEN')] ??
      tableOf(tableOf(logins.registries)[name]).token ??
      tableOf(registries[name]).token;
    if (typeof token !== 'string') continue;
    sign(String(tableOf(registry).index), token);
    // Cargo asks nothing of a closed registry without a token of its own.
    Object.assign(tableOf(registry), { token: 'added-outside-the-sandbox', 'credential-provider': 'cargo:token' });
  }
  const sources = tableOf(kept.source);
  if (!tableOf(sources['crates-io'])['replace-with']) allow('https://index.crates.io');
  // Many mirrors serve only the index.
  allow('https://static.crates.io');
  const authority = process.env.CARGO_HTTP_CAINFO ?? tableOf(config.http).cainfo;
  if (typeof authority === 'string') network.authorities.push(authority);
  const folders = Object.values(sources).map((source) =>
    String(tableOf(source).directory ?? tableOf(source)['local-registry']),
  );
  const habits = tableOf(cleaned(picked(config, ['alias', 'profile']), withoutLogins));
  return { home: { '.cargo/config.toml': stringify({ ...kept, ...habits }) }, readable: folders.filter(isAbsolute) };
}

async function maven({ allow, sign, network }: Reach): Promise<Tools> {
  const { XMLBuilder, XMLParser } = await import('fast-xml-parser');
  const lists = {
    mirrors: 'mirror',
    servers: 'server',
    profiles: 'profile',
    activeProfiles: 'activeProfile',
    pluginGroups: 'pluginGroup',
  };
  const parser = new XMLParser({ parseTagValue: false });
  const mvn = await which('mvn', { nothrow: true });
  const files = [
    inHome('.m2/settings.xml'),
    ...(mvn ? [join(dirname(realpathSync(mvn)), '../conf/settings.xml')] : []),
  ];
  const both = files.map((path) => tableOf(parsed(path, (text) => parser.parse(text)).settings));
  const items = (table: Table, list: string, item: string): unknown[] => [tableOf(table[list])[item] ?? []].flat();
  const all = (list: keyof typeof lists): unknown[] => both.flatMap((settings) => items(settings, list, lists[list]));
  const expanded = (text: unknown): string =>
    String(text ?? '').replace(/\$\{env\.(\w+)\}/g, (_, name) => process.env[name] ?? '');

  const mirrors = all('mirrors').map(tableOf);
  const repositories = all('profiles')
    .map(tableOf)
    .flatMap((profile) => [
      ...items(profile, 'repositories', 'repository'),
      ...items(profile, 'pluginRepositories', 'pluginRepository'),
    ]);
  for (const place of [...mirrors, ...repositories.map(tableOf)].filter(({ blocked }) => blocked !== 'true')) {
    place.url = allow(expanded(place.url));
    const server = all('servers')
      .map(tableOf)
      .find(({ id }) => id === place.id);
    if (server?.username) sign(String(place.url), basic(expanded(server.username), expanded(server.password)));
  }
  const mirrored = mirrors.some(
    ({ mirrorOf }) =>
      /(^|,)\s*(central|\*|external:\*)\s*(,|$)/.test(String(mirrorOf)) && !String(mirrorOf).includes('!central'),
  );
  if (!mirrored) allow('https://repo.maven.apache.org https://repo1.maven.org');

  const shown = (['mirrors', 'profiles', 'activeProfiles', 'pluginGroups'] as const).map((list) => [
    list,
    { [lists[list]]: all(list) },
  ]);
  const settings = tableOf(cleaned(Object.fromEntries(shown), withoutLogins));
  const file = (more: Table): Record<string, string> => ({
    '.m2/settings.xml': new XMLBuilder({ format: true }).build({ settings: { ...settings, ...more } }),
  });
  // Maven reads no proxy variable.
  network.settings.push(({ hostname: host, port, username, password }) => {
    const login = username ? { username, password } : {};
    return file({
      proxies: { proxy: ['http', 'https'].map((protocol) => ({ id: protocol, protocol, host, port, ...login })) },
    });
  });
  return { home: file({ offline: true }) };
}

const readers: Record<Registry, (reach: Reach) => Promise<Tools>> = { npm, pypi, go, cargo, maven };
