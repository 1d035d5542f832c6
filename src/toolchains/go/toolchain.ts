import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SurefootError } from '../../core/error.js';
import type { PackageStatus } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import { type Box, combined, type Layer, type Tools } from '../../sandbox/sandbox.js';
import { framesIn } from '../compiled/source.js';
import { alsoAs, askCompiler, createWarmer, mayFetch, named, readyBy, refusal } from '../compiled/tools.js';
import { idleToolchain } from '../generic/index.js';
import type { Project, Site, Toolchain } from '../language.js';
import { shellPath, within } from '../paths.js';
import { registryAccess, toolSettings } from '../registries.js';
import { changedIn, compilerLimits, inToolBox, shell } from '../tool-box.js';
import { ignored, importsOf, isIn, mainPackage, modulesOf, required, typed } from './project.js';
import { goRegistry } from './registry.js';

const cure = 'Install it from https://go.dev/dl, or with "sudo apt install golang" or "brew install go".';
const [buildCache, moduleCache] = ['~/.cache/go-build', '~/go/pkg/mod'];
const modulePath = /^[a-z\d][a-z\d-]*(?:\.[a-z\d-]+)+(?:\/[\w~][\w.~-]*)*(?:@[\w.+-]+)?$/;

/** The standard library takes a minute to compile, so it is done in two parts. Most programs need only the first. */
const [forCommands = [], forServers = []] = [
  'bufio bytes context encoding/csv encoding/json errors flag fmt io log math math/rand os os/exec path/filepath reflect regexp slices sort strconv strings sync text/tabwriter time unicode/utf8',
  'crypto/rand crypto/sha256 database/sql embed html/template log/slog net net/http net/http/httptest net/url os/signal',
].map((part) => part.split(' '));

/** A package that imports these and does nothing, with a test, so that all that `go test` needs is compiled too. */
const importing = (paths: string[], dir: string): [string, string][] => [
  [
    `${dir}/warm.go`,
    `package warm\n${paths.map((path) => `import _ ${JSON.stringify(path)}\n`).join('')}func F() {}\n`,
  ],
  [`${dir}/warm_test.go`, 'package warm\nimport "testing"\nfunc TestF(*testing.T) { F() }\n'],
];

export async function openToolchain(cacheDir: string): Promise<Toolchain> {
  const [root = '', downloads = '', version = ''] = await askCompiler(
    'Go',
    ['go', 'env', 'GOROOT', 'GOMODCACHE', 'GOVERSION'],
    cure,
  );
  const settings = await toolSettings(goRegistry);
  const flags = `${settings.env?.GOFLAGS ?? ''} -buildvcs=false -modcacherw`.trim();
  const compiler: Tools = {
    readable: [root],
    path: [join(root, 'bin')],
    // Telemetry would start a process in each new home.
    home: { '.config/go/telemetry/mode': 'off', 'Library/Application Support/go/telemetry/mode': 'off' },
    env: { GOCACHE: buildCache, GOMODCACHE: moduleCache, GOTOOLCHAIN: 'local', GOFLAGS: flags },
    limits: compilerLimits,
  };
  const offline = combined([settings, compiler, { env: { GOPROXY: 'off' } }]);
  const warm = createWarmer(cacheDir);
  const inputs = [root, version, offline.env];

  /** A box that fetches sees the modules that the user has downloaded. A check sees only those that its project needs. */
  const fetching = async (online: boolean): Promise<Tools> =>
    combined([
      online ? await registryAccess(goRegistry) : offline,
      compiler,
      { readable: [join(downloads, 'cache/download')] },
    ]);
  const takeDownloaded = (box: Box, dir: string): ReturnType<typeof shell> =>
    shell(
      box,
      'GONOPROXY=none GOPROXY=$1 go list -deps -test ./...',
      [pathToFileURL(join(downloads, 'cache/download')).href],
      dir,
    );

  async function standardLayer(part: string[], below: Layer[], site: Site): Promise<Layer[]> {
    return warm(site, {
      name: 'go',
      inputs: [inputs, part.join(' ')],
      ats: [buildCache],
      tools: { ...offline, layers: below },
      files: new Map(),
      async work(box) {
        const known = (await shell(box, 'go list std')).output.split('\n');
        const present = part.filter((each) => known.includes(each));
        for (const [path, text] of importing(present, '.')) await box.write(path, text);
        return (await shell(box, 'go mod init warm && go vet && go test && go test -cover')).ok;
      },
    });
  }

  async function layersFor(project: Project, site: Site): Promise<Layer[]> {
    const { files, live } = project;
    const serves = importsOf(files).includes('net/http');
    const first = await standardLayer(forCommands, [], site);
    const base = serves ? await standardLayer(forServers, first, site) : first;
    const compiled = ['C', 'testing', ...forCommands, ...(serves ? forServers : [])];
    const modules = modulesOf(files);
    const lacking = (some: Files): string[] =>
      importsOf(some).filter((path) => !compiled.includes(path) && ![...modules.keys()].some((own) => isIn(own, path)));
    const imports = lacking(files);
    const dirs = [...modules.values()].filter((dir) => !/testdata|vendor/.test(dir));
    if (dirs.length === 0 || (!live && imports.length === 0)) return base;
    const manifests = named(files, /(?:^|\/)go\.(?:mod|sum|work|work\.sum)$/);
    const filesIn = (dir: string): Files => new Map([...files].filter(([path]) => within(dir, path)));
    const stubs = live ? [] : dirs.flatMap((dir) => importing(lacking(filesIn(dir)), dir));
    const own = await warm(site, {
      name: 'go',
      inputs: [inputs, imports, serves],
      ats: [buildCache, moduleCache],
      files: new Map([...manifests, ...stubs]),
      tools: { ...(await fetching(mayFetch(project))), layers: base },
      // Compiling and vetting Go runs none of it.
      sources: live ? project : undefined,
      async work(box) {
        let whole = false;
        for (const dir of dirs.slice(0, 20)) {
          await takeDownloaded(box, dir);
          const { output } = await shell(
            box,
            'go list -e -export -deps -test ./... > /dev/null; go vet ./...',
            [],
            dir,
          );
          whole ||= !/module lookup disabled|dial tcp|: reading https?:/.test(output);
        }
        return whole;
      },
    });
    return own.length > 0 ? own : base;
  }

  async function add(box: Box, name: string, dir: string): Promise<PackageStatus> {
    if (!modulePath.test(name)) return { name, status: 'unknown', detail: 'Not the path of a module.' };
    const versionOf = async (): Promise<string | undefined> => {
      const modules = required(await changedIn(box, [posix.join(dir, 'go.mod')], new Map()));
      return [...modules].findLast(([module]) => isIn(module, name.split('@')[0] ?? ''))?.[1];
    };
    // A version that go.mod names is kept.
    const pinned = name.includes('@') ? undefined : await versionOf();
    const { ok, output } = await shell(box, 'go get "$1"', [pinned ? `${name}@${pinned}` : name], dir);
    if (ok) return { name, status: 'installed', version: await versionOf() };
    return refusal(
      name,
      output,
      /\b(?:404|410)\b|no matching versions|unrecognized import path|does not contain package/,
    );
  }

  return {
    ...idleToolchain('Go'),
    description: version.replace('go', 'Go '),
    boxSetup: async (project, site) => ({ ...offline, project: project.dir, layers: await layersFor(project, site) }),
    scaffold: ({ entry }, site) =>
      inToolBox(site, '', offline, async (box) => {
        // Without the patch level, which would send every older Go to fetch a newer one.
        const { ok, output } = await shell(box, 'go mod init app && go mod edit -go="$1"', [
          /\d+\.\d+/.exec(version)?.[0] ?? '',
        ]);
        if (!ok) throw new SurefootError('setup', `"go mod init" failed: ${output}`, { hint: cure });
        return { entry, files: new Map([...(await changedIn(box, ['go.mod'], new Map())), ['.gitignore', ignored]]) };
      }),
    async install(names, { dir: folder, files, entry }, site) {
      const dirs = [...modulesOf(files).values()].sort((a, b) => b.length - a.length);
      const dir = dirs.find((each) => isIn(each, entry)) ?? dirs.at(-1) ?? '.';
      const access = await fetching(true);
      // The box reaches no module's own host, and the attempt would hide what the registry said.
      const env = { ...access.env, GOPROXY: access.env?.GOPROXY?.replace(/[,|]direct$/, '') ?? '' };
      return inToolBox(site, folder, { ...access, env }, async (box) => {
        await shell(box, 'test -e go.mod || go mod init app', [], dir);
        await takeDownloaded(box, dir);
        const packages: PackageStatus[] = [];
        for (const name of names) packages.push(await add(box, name, dir));
        // Completes go.sum for what the code imports. `go mod tidy` would drop what it does not import yet.
        await shell(box, 'go list -e -mod=mod -deps -test ./...', [], dir);
        return {
          packages,
          files: await changedIn(
            box,
            ['go.mod', 'go.sum'].map((name) => posix.join(dir, name)),
            files,
          ),
        };
      });
    },
    lacking(names, _live, files) {
      const escaped = (text: string): string => text.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
      const replaced = [...named(files, /(?:^|\/)go\.mod$/).values()].join('').match(/\S+(?=(?: v\S+)? =>)/g);
      const absent = [...required(files, false)].filter(
        ([module, at]) =>
          !replaced?.includes(module) &&
          !existsSync(join(downloads, 'cache/download', escaped(`${module}/@v/${at}.zip`))),
      );
      return [...new Set([...names, ...(files.has('vendor/modules.txt') ? [] : absent.map(([module]) => module))])];
    },
    ready: readyBy(typed, ({ files, entry }, launchers) => {
      const main = mainPackage(files, entry);
      if (!main) return ['go build ./...'];
      const built = '"$TMPDIR/program"';
      const copies = launchers.filter((each) => each.startsWith('./')).map((path) => alsoAs(built, path));
      return [`go build -o ${built} ${shellPath(modulesOf(files).size > 0 ? main : entry)}`, ...copies];
    }),
    start({ files, entry }) {
      const main = mainPackage(files, entry);
      return main ? ['go', 'run', modulesOf(files).size > 0 ? main : entry] : ['go', 'build', './...'];
    },
    crash({ stderr }, { files }) {
      const at = stderr.search(/^(?:panic: |fatal error: |.* http: panic serving )/m);
      if (at < 0 || !stderr.includes('\ngoroutine ')) return null;
      return { errorType: 'panic', locations: framesIn(stderr.slice(at), /^\s+(\S+\.go):(\d+)/gm, files) };
    },
  };
}
