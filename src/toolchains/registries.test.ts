import { afterEach, expect, it, vi } from 'vitest';
import { folderWith } from '../../test/support/boxes.js';
import { goRegistry } from './go/registry.js';
import { mavenRegistry } from './java/registry.js';
import { npmRegistry } from './javascript/registry.js';
import { pypiRegistry } from './python/registry.js';
import { type Registry, registryAccess, toolSettings } from './registries.js';
import { cargoRegistry } from './rust/registry.js';

afterEach(() => vi.unstubAllEnvs());

async function asUserWith(files: Record<string, string>): Promise<void> {
  const settings = /^(npm_config_|pip_|uv_|go[a-z]+$|cargo_|xdg_|netrc)/i;
  for (const name of Object.keys(process.env)) if (settings.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', await folderWith(files));
  vi.stubEnv('REGISTRY_TOKEN', 's3cret');
}

const login = `Basic ${btoa('me:s3cret')}`;
const variable = (name: string) => `$\{${name}}`;
const users: [Registry, Record<string, string>, authorization: string, kept: string, replaced: string][] = [
  [
    npmRegistry,
    {
      '.npmrc': `registry=https://own.test/npm/\r\n//own.test/npm/:_authToken=${variable('REGISTRY_TOKEN')}\r\n//else.test/:_authToken=s3cret\r\nsave-exact = true\r\n`,
    },
    'Bearer s3cret',
    'save-exact=true',
    'registry.npmjs.org:443',
  ],
  [
    pypiRegistry,
    {
      '.config/pip/pip.conf':
        '[global]\nindex-url = https://me:s3cret@own.test/simple\nextra-index-url =\n    https://own.test/a\n    https://own.test/b\n',
    },
    login,
    'https://own.test/a https://own.test/b',
    'pypi.org:443',
  ],
  [
    pypiRegistry,
    {
      '.config/uv/uv.toml': '[[index]]\nurl = "https://own.test/simple"\ndefault = true\n',
      '.netrc': 'machine else.test login x password y\nmachine own.test\n login me\n password s3cret\n',
    },
    login,
    '"PIP_INDEX_URL":"https://own.test/simple"',
    'pypi.org:443',
  ],
  [
    goRegistry,
    { '.config/go/env': 'GOPROXY=https://me:s3cret@own.test,direct\nGOSUMDB=off\n' },
    login,
    'https://own.test,direct',
    'sum.golang.org:443',
  ],
  [
    cargoRegistry,
    {
      '.cargo/config.toml':
        '[source.crates-io]\nreplace-with = "own"\n[registries.own]\nindex = "sparse+https://own.test/"\n[registry]\ntoken = "s3cret"\n',
      '.cargo/credentials.toml': '[registries.own]\ntoken = "Bearer s3cret"\n',
    },
    'Bearer s3cret',
    'replace-with',
    'index.crates.io:443',
  ],
  [
    mavenRegistry,
    {
      '.m2/settings.xml': `<settings><servers><server><id>own</id><username>me</username><password>${variable('env.REGISTRY_TOKEN')}</password></server></servers>
        <mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>https://own.test/maven</url></mirror></mirrors>
        <profiles><profile><id>p</id><properties><gpg.passphrase>s3cret</gpg.passphrase></properties></profile></profiles></settings>`,
    },
    login,
    '<mirrorOf>*</mirrorOf>',
    'repo.maven.apache.org:443',
  ],
];

it.each(users)(
  "reads a user's own registry, and keeps its credentials out of the box (%#)",
  async (registry, files, authorization, kept, replaced) => {
    await asUserWith(files);
    const { network, ...inBox } = await registryAccess(registry);
    expect(network?.hosts).toContain('own.test:443');
    expect(network?.hosts).not.toContain(replaced);
    expect(network?.credentials).toEqual({ 'https://own.test': authorization });
    expect(JSON.stringify(inBox)).toContain(kept);
    expect(
      JSON.stringify([inBox, network?.settings?.map((each) => each(new URL('http://127.0.0.1:1')))]),
    ).not.toContain('s3cret');
    expect(await toolSettings(registry)).toEqual(inBox);
  },
);

it('names a file of settings that cannot be read, and quotes none of it', async () => {
  await asUserWith({ '.cargo/credentials.toml': 'token = "s3cret' });
  await expect(registryAccess(cargoRegistry)).rejects.toThrow(/^Could not read .*credentials\.toml: (?![\s\S]*s3cret)/);
});
