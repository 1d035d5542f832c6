import type { Tools } from '../../sandbox/sandbox.js';
import { inConfig, inHome, pairsOf, type Reach, signFromNetrc, withoutLogins } from '../registries.js';

export async function goRegistry(reach: Reach): Promise<Tools> {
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
