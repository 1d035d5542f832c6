import { existsSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { quote } from 'shell-quote';
import type { Files } from '../../core/snapshot.js';
import { systemPath } from '../../sandbox/box.js';
import { MiB } from '../../sandbox/limits.js';
import { combined } from '../../sandbox/sandbox.js';
import { environmentOf, scriptsIn } from '../environment.js';
import type { Project, Toolchain } from '../language.js';
import { foldersWith, within } from '../paths.js';
import { compilerLimits } from '../tool-box.js';
import { borrowedFiles, borrowedFolder, borrowsPlaywright } from '../web/borrowed.js';
import { browserFiles, findBrowser, pageSettings } from '../web/browser.js';
import { buildApp, serveApp } from './app.js';
import { crash } from './crash.js';
import { keptBuilds } from './kept-builds.js';
import { linkNodeModules, moduleLayers } from './node-modules.js';
import { installInto, isServedBy, node, nodeTools, npmInstaller } from './npm.js';
import { appIn, declared, ownPackages } from './package-file.js';
import { holdsTests, isSource, isTypeScript } from './paths.js';
import { moduleType } from './project.js';
import { scaffoldApp } from './scaffold.js';
import { staticErrors } from './static-errors.js';
import { runTests } from './tests.js';
import { packageDir } from './tsc.js';

/** The commands that people type for TypeScript, served by Surefoot's own tsx, since a box can download nothing. */
function launchers(node: string, home: string): Promise<string> {
  const loader = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
  const tsx = `exec ${quote([node, '--import', loader])} "$@"`;
  const scripts = {
    tsx,
    'ts-node': tsx,
    node: `case "$1" in *.ts|*.mts|*.cts) ${tsx};; esac\nexec ${quote([node])} "$@"`,
    npx: 'case "$1" in -y|--yes) shift;; esac\nexec "$@"',
  };
  return scriptsIn(home, scripts);
}

/** Scripts call one another through the project's manager. Where the machine lacks that, npm runs them. */
function standIns(home: string): Promise<string> {
  const script = (name: string): string => `case "$1" in
  -s|--silent) shift; exec "$0" "$@";;
  exec) shift; exec "$@";;
  run) shift;;
  workspace) cd "$(npm exec --workspace "$2" -c pwd)" && shift 2 && exec "$0" "$@"; exit 1;;
  workspaces) while [ $# -gt 0 ] && [ "$1" != run ]; do shift; done
    [ $# = 2 ] && exec npm run --silent --workspaces --if-present "$2"; exec "$0";;
  ''|-*|install|add|dlx) echo "sh: ${name}: not found" >&2; exit 127;;
esac
name=$1; shift
[ "$(npm pkg get "scripts[$name]" --workspaces=false | cut -c1)" = '"' ] || exec "$name" "$@"
exec npm run --silent "$name" -- "$@"`;
  const absent = ['pnpm', 'yarn'].filter(
    (name) => ![dirname(node), ...systemPath].some((dir) => existsSync(join(dir, name))),
  );
  return scriptsIn(home, Object.fromEntries(absent.map((name) => [name, script(name)])));
}

/** tsx takes the module type from package.json, so that must be in the checked-out folder. */
async function furnish({ dir, files }: Project): Promise<void> {
  const manifest = join(dir, 'package.json');
  if (!existsSync(manifest) && (await moduleType(files)) === 'module') writeFileSync(manifest, '{"type": "module"}\n');
}

const playwright = '@playwright/test';

/** Plain pages are tested with Surefoot's own Playwright, so that nothing has to be installed for them. */
function lendPlaywright({ dir: root, files, live }: Project, folder = '.'): string[] {
  const dir = join(root, folder);
  const [link, settings] = [join(dir, 'node_modules', playwright), join(dir, 'playwright.config.mjs')];
  if (!lstatSync(link, { throwIfNoEntry: false })) {
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(packageDir(playwright), link);
    mkdirSync(join(dir, 'node_modules/.bin'), { recursive: true });
    symlinkSync(`../${playwright}/cli.js`, join(dir, 'node_modules/.bin/playwright'));
  }
  const text = live ? borrowedFiles(files).get(`${folder}/playwright.config.mjs`) : pageSettings(files);
  if (text && !lstatSync(settings, { throwIfNoEntry: false })) writeFileSync(settings, text);
  return [playwright, 'playwright', 'playwright-core'].map(packageDir);
}

const needsOnlyPlaywright = (files: Files): boolean => declared(files).join() === playwright;

export function openToolchain(cacheDir: string): Toolchain {
  const home = join(resolve(cacheDir), 'node');
  const sharingBuilds = keptBuilds();
  return {
    description: `Node.js ${process.versions.node}`,
    scaffold: scaffoldApp,
    install: (names, project, site) => installInto(cacheDir, names, project, site),
    lacking(names, live, files) {
      const [own, needs] = [ownPackages(files), declared(files)];
      const isThere = (name: string): boolean =>
        own.some(({ dir }) => existsSync(join(live, dir, 'node_modules', name)));
      const isFresh =
        !needsOnlyPlaywright(files) &&
        !['.', ...own.map(({ dir }) => dir)].some((dir) => existsSync(join(live, dir, 'node_modules')));
      return [
        ...new Set([...names.filter((name) => !isThere(name) || needs.includes(name)), ...(isFresh ? needs : [])]),
      ];
    },
    async boxSetup(project, site) {
      const { dir, files, entry, live, packages } = project;
      const fetched =
        live && isServedBy(live, files)
          ? null
          : await environmentOf(npmInstaller(cacheDir, project, site), packages, site);
      const source = fetched ?? live;
      const folders = [...new Set(['.', ...foldersWith(files, ['package.json'])])];
      const isApp = appIn(files) !== undefined;
      // Bundlers refuse links that lead out of the project.
      const layers = source && isApp ? moduleLayers(source, folders) : [];
      const linked = source && !isApp ? linkNodeModules(source, dir, folders) : [];
      if (!live && (isSource(entry) || [...files.keys()].some(holdsTests))) await furnish(project);
      const isPage = !isApp && (live ? needsOnlyPlaywright(files) : /\.html?$/.test(entry));
      // A link by the folder's name could lead out of the copy.
      const borrows =
        live &&
        !isPage &&
        borrowsPlaywright(files) &&
        [borrowedFolder, `${borrowedFolder}/node_modules`].every(
          (path) => lstatSync(join(dir, path), { throwIfNoEntry: false })?.isDirectory() !== false,
        );
      const browser =
        isPage || borrows || declared(files).some((name) => name.includes('playwright')) ? await findBrowser() : null;
      const usesTsx = !isApp && (live ? isTypeScript(entry) : [...files.keys()].some(isTypeScript));
      const bin = usesTsx || (isApp && !live) ? [await launchers(node, home)] : [];
      const managers = live ? [await standIns(home)] : [];
      const corepack =
        process.env.COREPACK_HOME ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'node/corepack');
      const tools = combined([
        { path: bin, readable: [...bin, ...(bin[0] ? [dirname(packageDir('tsx'))] : []), ...linked], layers },
        nodeTools(),
        { path: managers, readable: managers },
        live
          ? { env: { CI: 'true', COREPACK_HOME: corepack, COREPACK_ENABLE_NETWORK: '0' }, readable: [corepack] }
          : {},
        isApp ? { limits: { ...compilerLimits, memoryBytes: 4096 * MiB }, env: { NEXT_TELEMETRY_DISABLED: '1' } } : {},
        isPage || borrows ? { readable: lendPlaywright(project, borrows ? borrowedFolder : '.') } : {},
        browser ? { readable: browserFiles(browser), env: { CHROME_PATH: browser } } : {},
      ]);
      // These two are for Node's own runners. A stray script in a project of another language must not change its tests.
      const { NO_COLOR: _plain, CI: _once, ...env } = tools.env ?? {};
      return {
        ...tools,
        ...(live && ownPackages(files).length === 0 && { env }),
        project: dir,
        around: (box) => sharingBuilds(box, project),
        searched: (cwd) => ({ PATH: [cwd, '.'].map((root) => join(root, 'node_modules/.bin')) }),
      };
    },
    ready: buildApp,
    staticErrors: ({ files }) => staticErrors(files, (path) => files.has(path) || path === 'package.json'),
    start({ files, entry }) {
      const app = appIn(files);
      if (app !== undefined && within(app, entry)) return serveApp(files, app);
      return /\.html?$/.test(entry) ? null : [isTypeScript(entry) ? 'tsx' : 'node', entry];
    },
    crash: ({ stderr }, { files }) => crash(stderr, files),
    test: (box, { files, entry }, testFiles) =>
      runTests(box, files, testFiles, isTypeScript(entry) && files.has(entry)),
    close: async () => {},
  };
}
