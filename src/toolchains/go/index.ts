import { join, posix } from 'node:path';
import { reported } from '../failures.js';
import { askCompiler } from '../generic/compiler.js';
import { genericLanguage, idleToolchain } from '../generic/index.js';
import type { Language, Toolchain, Units } from '../language.js';
import { relative } from '../paths.js';
import { mutation } from './mutation.js';

const holdsTests = (path: string): boolean => path.endsWith('_test.go');

const units: Units = {
  sources: /\.go$/,
  manifests: ['go.mod'],
  holdsTests,
  commands(files, dir) {
    if (files.has(posix.join(dir, 'go.mod'))) return { build: 'go build -o /dev/null ./...', tests: 'go test ./...' };
    const loose = [...files.keys()].filter((path) => /^[^/]+\.go$/.test(path) && !holdsTests(path));
    return { build: loose.length > 0 && `go build -o /dev/null ${relative('.', loose)}` };
  },
  commandForFile: (_files, _dirs, path) => ({ dir: posix.dirname(path), line: 'go test .' }),
  newTest: (_files, _dirs, source) => ({ folder: posix.dirname(source), name: (topic) => `${topic}_test.go` }),
  failures: (lines) => [
    ...reported(lines, /^\s*--- FAIL: (\S+)/),
    // The package that does not compile may be one that this one imports.
    ...reported(lines, /^FAIL\t(\S+ \[\w+ failed\])/, (line) => line.startsWith('# ')),
  ],
};

async function toolchain(): Promise<Toolchain> {
  const cure = 'Install it from https://go.dev/dl, or with "sudo apt install golang" or "brew install go".';
  const ask = ['go', 'env', 'GOROOT', 'GOMODCACHE', 'GOVERSION'];
  const [root = '', modules = '', version = ''] = await askCompiler('Go', ask, cure);
  // A box has no network, so Go must not try to fetch modules or another version of itself.
  const env = { GOMODCACHE: modules, GOPROXY: 'off', GOTOOLCHAIN: 'local', GOFLAGS: '-buildvcs=false' };
  return {
    ...idleToolchain('Go'),
    description: version.replace('go', 'Go '),
    boxSetup: async ({ dir }) => ({ project: dir, readable: [root, modules], path: [join(root, 'bin')], env }),
  };
}

export const go: Language = genericLanguage({
  name: 'go',
  aliases: ['golang'],
  spelling: 'Go|[Gg]olang',
  tags: { go: 'go golang' },
  checked: true,
  mutation: () => mutation,
  units,
  toolchain,
});
