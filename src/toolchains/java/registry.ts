import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import type { Tools } from '../../sandbox/sandbox.js';
import { basic, cleaned, inHome, parsed, type Reach, type Table, tableOf, withoutLogins } from '../registries.js';

export async function mavenRegistry({ allow, sign, network }: Reach): Promise<Tools> {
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
    // A password that Maven has encrypted is not decrypted.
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
