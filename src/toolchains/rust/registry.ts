import { isAbsolute, join } from 'node:path';
import type { Tools } from '../../sandbox/sandbox.js';
import { cleaned, inHome, parsed, picked, type Reach, type Table, tableOf, withoutLogins } from '../registries.js';

export async function cargoRegistry({ allow, sign, network }: Reach): Promise<Tools> {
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
