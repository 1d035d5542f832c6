import { isAbsolute } from 'node:path';
import type { Tools } from '../../sandbox/sandbox.js';
import {
  basic,
  cleaned,
  inConfig,
  inHome,
  pairsOf,
  parsed,
  picked,
  type Reach,
  signFromNetrc,
  tableOf,
} from '../registries.js';

export async function pypiRegistry(reach: Reach): Promise<Tools> {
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
