import { join } from 'node:path';
import type { Tools } from '../../sandbox/sandbox.js';
import { basic, inHome, pairsOf, type Reach, secret, withoutLogins } from '../registries.js';

export async function npmRegistry({ allow, sign, network }: Reach): Promise<Tools> {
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
