import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { SurefootError } from '../../core/error.js';
import type { PackageStatus } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import { plainText } from '../../core/text.js';
import { type Box, combined, type Tools } from '../../sandbox/sandbox.js';
import { type Installer, install, isInstalled, madeIn } from '../environment.js';
import type { Installed, Project, Site } from '../language.js';
import { within } from '../paths.js';
import { brief } from '../printed.js';
import { registryAccess } from '../registries.js';
import { changedIn, inToolBox, shell } from '../tool-box.js';
import { isValidName } from './imports.js';
import { asJson, declared, fetchedBy, isManaged, needsOf, ownPackages, packageOf } from './package-file.js';
import { isTest } from './paths.js';
import { npmRegistry } from './registry.js';

const lockFiles = ['pnpm-lock.yaml', 'yarn.lock', 'npm-shrinkwrap.json', 'package-lock.json'];
const settingsFile = /(?:^|\/)(?:\.npmrc|pnpm-workspace\.yaml|patches\/[^/]+\.patch)$/;
export const node = realpathSync(process.execPath);

/** Node, with the package managers that are installed beside it. */
export const nodeTools = (): Tools => ({
  readable: [
    dirname(node),
    ...['npm', 'corepack', 'pnpm', 'yarn'].map((name) => join(node, '../../lib/node_modules', name)),
  ],
  path: [dirname(node)],
  env: { NO_COLOR: '1', NODE_NO_WARNINGS: '1', npm_config_update_notifier: 'false' },
});

/** Native packages compile against the headers beside Node, since the box cannot download them. */
export async function registryTools(): Promise<Tools> {
  const prefix = join(node, '../..');
  const headers = existsSync(join(prefix, 'include/node')) && {
    readable: [join(prefix, 'include/node')],
    env: { npm_config_nodedir: prefix },
  };
  const env = {
    CI: 'true',
    npm_config_fund: 'false',
    npm_config_loglevel: 'error',
    YARN_NODE_LINKER: 'node-modules',
    YARN_IGNORE_PATH: '1',
  };
  return combined([
    await registryAccess(npmRegistry),
    nodeTools(),
    headers || {},
    { env: { ...env, YARN_ENABLE_IMMUTABLE_INSTALLS: 'false' } },
  ]);
}

/** What a package manager reads: manifests, lock files and its settings without their credentials. */
function manifestsOf({ files, dir, live }: Project): Map<string, string> {
  const manifests = new Map<string, string>();
  for (const each of live || isManaged(files) ? ownPackages(files) : []) {
    for (const path of ['package.json', ...lockFiles].map((name) => posix.join(each.dir, name))) {
      // A lock file may be too large to be among the project's texts.
      const text =
        files.get(path) ?? (dir && existsSync(join(dir, path)) ? readFileSync(join(dir, path), 'utf8') : undefined);
      if (text !== undefined) manifests.set(path, text);
    }
  }
  for (const [path, text] of live ? files : [])
    if (settingsFile.test(path))
      manifests.set(path, path.endsWith('.npmrc') ? text.replace(/^.*(?:_auth|_password).*$/gm, '') : text);
  return manifests;
}

/** The folder in which a package's manager is run: the nearest with a lock file or with workspaces. */
export function rootOf(manifests: Files, dir: string): string {
  for (let at = dir; ; at = posix.dirname(at)) {
    const has = (name: string): boolean => manifests.has(posix.join(at, name));
    if (has('pnpm-workspace.yaml') || packageOf(manifests, at).workspaces || (at === dir && lockFiles.some(has)))
      return at;
    if (at === '.') return dir;
  }
}

interface Manager {
  install: string;
  withoutScripts: string;
  /** These two write the manifest and the lock file, and run nothing. */
  lock: string;
  add: string;
}

/** The project's own manager, in the version that it names or that wrote its lock file. */
function managerOf(manifests: Files, root: string): Manager {
  const text = (name: string): string | undefined => manifests.get(posix.join(root, name));
  const [, named, version] = /^(\w+)@([\d.]+)/.exec(packageOf(manifests, root).packageManager) ?? [];
  const fetched = (spec: string, name: string): string => `npm exec --yes --prefix ~ --package=${spec} -- ${name}`;
  const made = (tool: string, install: string, add: string, lockOnly: string, withoutScripts: string): Manager => ({
    withoutScripts,
    install: `${tool} ${install}`,
    lock: `${tool} ${install} ${lockOnly}`,
    add: `${tool} ${add} ${lockOnly}`,
  });
  if (named === 'pnpm' || (!named && text('pnpm-lock.yaml'))) {
    const major = { 5: '7', 6: '8' }[/^lockfileVersion: '?(\d)/.exec(text('pnpm-lock.yaml') ?? '')?.[1] ?? ''] ?? '10';
    // pnpm itself changes to the version that a project names, once it has checked the registry's signature of that.
    const pnpm = fetched(`pnpm@${version ? '10' : major}`, 'pnpm');
    return made(
      pnpm,
      'install --no-frozen-lockfile',
      'add --ignore-workspace-root-check',
      '--lockfile-only --ignore-scripts',
      '--ignore-scripts',
    );
  }
  if (named === 'yarn' || (!named && text('yarn.lock'))) {
    const isClassic = version ? version.startsWith('1.') : !text('yarn.lock')?.includes('__metadata:');
    return isClassic
      ? made(
          `${fetched('yarn@1', 'yarn')} --registry "$(npm config get registry)"`,
          'install',
          'add -W',
          '--ignore-scripts',
          '--ignore-scripts',
        )
      : made(
          fetched(`@yarnpkg/cli-dist@${version ?? '4'}`, 'yarn'),
          'install',
          'add',
          '--mode=update-lockfile',
          '--mode=skip-build',
        );
  }
  // A dependency from git is built by its own scripts whatever the flags say, so npm is given no git.
  return made(
    'npm --git=false --fetch-retries=1',
    'install',
    'install',
    '--package-lock-only --ignore-scripts',
    '--ignore-scripts',
  );
}

const complaint = (output: string): SurefootError =>
  new SurefootError(
    'setup',
    brief(output.replace(/^.*complete log.*$/m, '').slice(-1000), 400) || 'npm could not be started.',
  );

async function isUnknown(box: Box, name: string): Promise<boolean> {
  return /\bcode E404\b/.test((await shell(box, 'npm view --fetch-retries=1 "$1" name', [name])).output);
}

function onDisk(live: string | undefined, files: Files): Files {
  const paths = ownPackages(files).map(({ dir }) => posix.join(dir, 'package.json'));
  return new Map(
    paths.flatMap((path) =>
      live && existsSync(join(live, path)) ? [[path, readFileSync(join(live, path), 'utf8')]] : [],
    ),
  );
}

/** Whether the user's own node_modules hold what the project declares. */
export function isServedBy(live: string, files: Files): boolean {
  const saved = onDisk(live, files);
  return ownPackages(files).every(
    (each) =>
      JSON.stringify(needsOf(each)) === JSON.stringify(needsOf(packageOf(saved, each.dir))) &&
      (Object.keys(needsOf(each)).length === 0 || existsSync(join(live, rootOf(files, each.dir), 'node_modules'))),
  );
}

/**
 * Installs by the project's manifests, or by names alone for a program that has none of its own. Only what the user's
 * folder declares or the user agreed to is installed, and none of the project's own scripts is run.
 */
export function npmInstaller(cacheDir: string, project: Project, { sandbox }: Site): Installer {
  const manifests = manifestsOf(project);
  const own = ownPackages(manifests);
  const trusted = declared(onDisk(project.live, project.files));
  function allowed(names: string[]): Map<string, string> {
    const keeps = ([name, range]: [string, unknown]): boolean =>
      [null, ...names, ...trusted].includes(fetchedBy(name, String(range), own));
    const pruned = own.map(({ dir }): [string, string] => {
      const path = posix.join(dir, 'package.json');
      const { scripts: _, ...rest } = JSON.parse(plainText(manifests.get(path) ?? '{}'));
      for (const key of ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'])
        if (rest[key] && (key.startsWith('de') || !project.live))
          rest[key] = Object.fromEntries(Object.entries(rest[key]).filter(keeps));
      return [path, asJson(rest)];
    });
    return new Map([...manifests, ...pruned]);
  }
  return {
    cacheDir,
    isValidName,
    isUnknown,
    tools: registryTools,
    inputs: (names) => [process.versions.modules, process.arch, own.length > 0 ? [...allowed(names)] : names],
    async fetch(box, packages) {
      const dependencies = Object.fromEntries(packages.map(({ name, version }) => [name, version || 'latest']));
      const files =
        own.length > 0
          ? allowed(Object.keys(dependencies))
          : new Map([['package.json', asJson({ private: true, dependencies })]]);
      for (const [path, text] of files) await box.write(`${madeIn}/${path}`, text);
      const dirs = ownPackages(files).map(({ dir }) => dir);
      for (const root of new Set(dirs.map((dir) => rootOf(files, dir)))) {
        const { install, withoutScripts } = managerOf(files, root);
        // A script may want a download that the box cannot make, which most packages can do without.
        const lines = [...(sandbox.name === 'none' ? [] : [install]), `${install} ${withoutScripts}`];
        const { ok, output } = await shell(box, lines.join(' > /dev/null 2>&1 || '), [], `${madeIn}/${root}`);
        if (!ok) throw complaint(output);
      }
      const versions: Record<string, string> = {};
      for (const { name } of packages) {
        for (const dir of versions[name] ? [] : dirs.slice(0, 20)) {
          const text = await box.read(`${madeIn}/${dir}/node_modules/${name}/package.json`);
          if (text) versions[name] ??= JSON.parse(Buffer.from(text).toString()).version;
        }
      }
      return versions;
    },
  };
}

/** The package that takes a new dependency, and whether only its tests or tools need it. */
function placeOf({ files, entry }: Project, name: string): { dir: string; dev: boolean } {
  const users = [...files]
    .filter(
      ([path, text]) =>
        /\.(?:[cm]?[jt]sx?|vue|svelte)$/.test(path) && new RegExp(`["']${name.replaceAll('.', '\\.')}["'/]`).test(text),
    )
    .map(([path]) => path);
  const dirs = ownPackages(files)
    .map(({ dir }) => dir)
    .sort((a, b) => b.length - a.length);
  const dir = dirs.find((each) => within(each, users[0] ?? entry)) ?? dirs.at(-1) ?? '.';
  const isTool =
    /^@types\/|^@testing-library\/|^(?:@playwright\/test|vitest|jest|jsdom|supertest|typescript|tsx|eslint|prettier)$/.test(
      name,
    );
  return { dir, dev: isTool || (users.length > 0 && users.every(isTest)) };
}

/** Has the project's manager list the names in its manifests and lock files, and then installs by those. */
export async function installInto(cacheDir: string, names: string[], project: Project, site: Site): Promise<Installed> {
  if (project.files.size === 0)
    return { packages: await install(npmInstaller(cacheDir, project, site), names, site), files: new Map() };
  const manifests = manifestsOf({ ...project, live: project.live ?? project.dir });
  const known = declared(manifests);
  const locks = [...manifests]
    .filter(([path]) => lockFiles.includes(posix.basename(path)))
    .map(([, text]) => text)
    .join();
  const refused: PackageStatus[] = [];
  const files = await inToolBox(site, '', await registryTools(), async (box) => {
    const doubtful = names.filter(
      (name) => !isValidName(name) || !(known.includes(name) && (locks.includes(name) || locks === '')),
    );
    for (const name of doubtful)
      if (!isValidName(name) || (await isUnknown(box, name)))
        refused.push({ name, status: 'unknown', detail: `The registry has no package named ${name}.` });
    if (!manifests.has('package.json') && ownPackages(manifests).length === 0)
      await box.write('package.json', asJson({ private: true }));
    for (const [path, text] of manifests) await box.write(path, text);
    const roots = new Set(ownPackages(manifests).map(({ dir }) => rootOf(manifests, dir)));
    for (const name of names.filter((each) => !known.includes(each) && !refused.some((one) => one.name === each))) {
      const { dir, dev } = placeOf(project, name);
      const { ok, output } = await shell(
        box,
        `${managerOf(manifests, rootOf(manifests, dir)).add} "$@"`,
        [...(dev ? ['-D'] : []), name],
        dir,
      );
      if (ok) roots.delete(rootOf(manifests, dir));
      else refused.push({ name, status: 'failed', detail: complaint(output).message });
    }
    const saved = onDisk(project.live, project.files);
    const isAsSaved = (root: string): boolean =>
      ownPackages(manifests).every(
        ({ dir }) =>
          rootOf(manifests, dir) !== root ||
          JSON.stringify(needsOf(packageOf(saved, dir))) === JSON.stringify(needsOf(packageOf(manifests, dir))),
      );
    for (const root of [...roots].filter((each) => !project.live || !isAsSaved(each)))
      await shell(box, managerOf(manifests, root).lock, [], root);
    const dirs = ['.', ...ownPackages(manifests).map(({ dir }) => dir)];
    const paths = dirs.flatMap((dir) => ['package.json', ...lockFiles].map((name) => posix.join(dir, name)));
    // An existing project that keeps no lock file gets none.
    const kept = paths.filter((path) => manifests.has(path) || !project.live || path === 'package.json');
    return changedIn(box, kept, manifests);
  });
  const rest = names.filter((name) => !refused.some((each) => each.name === name));
  const listed = { ...project, files: new Map([...project.files, ...files]) };
  const packages = [...refused, ...(await install(npmInstaller(cacheDir, listed, site), rest, site))];
  return {
    packages: names.flatMap((name) => packages.find((each) => each.name === name) ?? []),
    files: packages.some(isInstalled) ? files : new Map(),
  };
}
