import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';

/** Points npm at a loopback registry with one package, `shout`, whose install script would create `marker`. */
export async function registry(dir: string): Promise<{ requests: string[]; marker: string }> {
  const marker = join(dir, 'script-ran');
  const manifest = { name: 'shout', version: '1.0.0', scripts: { postinstall: `touch '${marker}'` } };
  mkdirSync(join(dir, 'package'));
  writeFileSync(join(dir, 'package/package.json'), JSON.stringify(manifest));
  writeFileSync(join(dir, 'package/index.js'), 'module.exports = (text) => text.toUpperCase();\n');
  await execa('tar', ['czf', 'shout.tgz', 'package'], { cwd: dir });

  const requests: string[] = [];
  const server = createServer(({ url = '', headers }, response) => {
    requests.push(url);
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `http://${headers.host}/shout.tgz` } } };
    if (url === '/shout.tgz') response.end(readFileSync(join(dir, 'shout.tgz')));
    else if (url === '/shout')
      response.end(JSON.stringify({ name: 'shout', 'dist-tags': { latest: '1.0.0' }, versions }));
    else response.writeHead(404).end('{}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  for (const [name, value] of Object.entries({
    registry: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    cache: join(dir, 'npm-cache'),
    noproxy: '127.0.0.1',
  })) {
    vi.stubEnv(`npm_config_${name}`, value);
    vi.stubEnv(`NPM_CONFIG_${name.toUpperCase()}`, value);
  }
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  return { requests, marker };
}
