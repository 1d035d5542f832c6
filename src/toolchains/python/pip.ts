import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { SurefootError } from '../../core/error.js';
import type { PackageStatus } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import { combined } from '../../sandbox/sandbox.js';
import { environmentOf, type Installer, install, isInstalled, madeIn } from '../environment.js';
import type { Installed, Project, Site } from '../language.js';
import { brief } from '../printed.js';
import { registryAccess } from '../registries.js';
import { changedIn, inToolBox, shell } from '../tool-box.js';
import { declared, isManaged, locked, pinnedNote, pyprojectOf } from './declared.js';
import { type Interpreter, usersEnvironment, versionsIn } from './interpreter.js';
import { isValidName, normalName } from './packages.js';
import { pypiRegistry } from './registry.js';

export const packagesFolder = 'site-packages';
const lockFiles = ['uv.lock', 'poetry.lock'];
const pip = '"$PYTHON" -m pip --no-input --retries=2';

/** The folder whose manifest takes new packages: the entry's own, or else the root, or else the only one. */
function homeIn({ files, entry }: Project): string {
  const dirs = [...files.keys()]
    .filter((path) => /^(?:pyproject\.toml|requirements\.txt)$/.test(posix.basename(path)))
    .map(posix.dirname);
  return dirs.find((dir) => entry.startsWith(`${dir}/`)) ?? (dirs.includes('.') ? '.' : (dirs[0] ?? '.'));
}

/** A lock file may be too large to be among the project's texts. */
function textOf({ files, dir }: Project, path: string): string {
  return files.get(path) ?? (dir && existsSync(join(dir, path)) ? readFileSync(join(dir, path), 'utf8') : '');
}

/** Installs beside the user's environment, at the versions that its lock file or that environment has. */
export function pipInstaller(python: Interpreter, cacheDir: string, project: Project): Installer {
  const { files, live } = project;
  const specs = live || isManaged(files) ? declared(files) : new Map<string, string>();
  const users = live ? usersEnvironment(python, live, files) : undefined;
  const lock = lockFiles.flatMap((name) =>
    live ? [...locked(textOf(project, posix.join(homeIn(project), name)))] : [],
  );
  const pins = (names: string[]): string[] =>
    [...new Map([...[...(users?.venv ? users.packages : [])].filter(([name]) => !names.includes(name)), ...lock])].map(
      (pair) => pair.join('=='),
    );
  const version = users?.version ?? python.version;
  return {
    cacheDir,
    isValidName,
    tools: async () =>
      combined([
        await registryAccess(pypiRegistry),
        { readable: [...python.prefixes, dirname(python.executable)], env: { PYTHON: python.executable } },
      ]),
    inputs: (names) => [python.executable, version, names.map((name) => specs.get(name) ?? name), pins(names)],
    async fetch(box, packages) {
      const names = packages.map(({ name }) => name);
      const wanted = packages.map(
        (each) => specs.get(each.name) ?? (each.version ? `${each.name}==${each.version}` : each.name),
      );
      await box.write('constraints.txt', pins(names).join('\n'));
      const target = `${madeIn}/${packagesFolder}`;
      const other = version === python.version ? [] : [`--python-version=${version}`];
      // A source package runs its own code to be built, so only wheels are taken. Scripts are to start the box's Python.
      const { ok, output } = await shell(
        box,
        `${pip} install --only-binary=:all: -c constraints.txt --target ${target} "$@" || exit
        for script in ${target}/bin/*; do sed -i.old '1s,^#!.*python.*,#!/usr/bin/env python3,' "$script"; rm -f "$script.old"; done 2> /dev/null; true`,
        [...other, ...wanted],
      );
      if (!ok) throw new SurefootError('setup', failureOf(output));
      const versions = versionsIn((await shell(box, `ls ${target}`)).output.split('\n'));
      return Object.fromEntries(names.map((name) => [name, versions.get(normalName(name)) ?? '']));
    },
    async isUnknown(box, name) {
      // An install fails in the same words for a missing package, a missing wheel and a lost network; the index's log differs.
      const { ok, output } = await shell(box, `${pip} index versions -vv "$1"`, [name]);
      const refusals = output.match(/Could not fetch URL .*/g) ?? [];
      return !ok && refusals.length > 0 && refusals.every((line) => line.includes('404 Client Error'));
    },
  };
}

function failureOf(output: string): string {
  if (output.includes('No module named pip'))
    return 'This Python has no pip. Install it, for example with "sudo apt install python3-pip".';
  if (/Retrying \(Retry\(total=0/.test(output)) return 'The package registry could not be reached.';
  const missing = /No matching distribution found for (\S+)/.exec(output)?.[1];
  if (missing)
    return `The registry offers no wheel of ${missing} for this Python, and source packages are never built.`;
  return brief(output.match(/^ERROR: .*/gm)?.join('\n') ?? output.slice(-300), 300);
}

const nothing: Project = { dir: '', files: new Map(), entry: '', packages: [] };

/** Runs a Python tool from the registry, such as a generator, in a box with a copy of `dir`. */
export async function withTool<T>(
  python: Interpreter,
  cacheDir: string,
  { tool, dir }: { tool: Omit<PackageStatus, 'status'>; dir: string },
  site: Site,
  work: Parameters<typeof inToolBox<T>>[3],
): Promise<T> {
  const installer = pipInstaller(python, cacheDir, nothing);
  const pinned = {
    ...installer,
    inputs: (names: string[]) => [installer.inputs(names), ...(tool.version ? [tool.version] : [])],
  };
  const folder = join(
    (await environmentOf(tool.version ? pinned : installer, [{ ...tool, status: 'installed' }], site)) ?? '',
    packagesFolder,
  );
  const own = {
    readable: [folder],
    path: [dirname(python.executable)],
    env: { PYTHONPATH: folder, UV_PYTHON_DOWNLOADS: 'never', UV_SYSTEM_CERTS: '1' },
  };
  return inToolBox(site, dir, combined([await installer.tools(), own]), work);
}

/** The manifest and the lock file with these packages, written by the project's own manager where it has one. */
async function listed(
  python: Interpreter,
  cacheDir: string,
  project: Project,
  packages: PackageStatus[],
  site: Site,
): Promise<Files> {
  const { files, live } = project;
  const dir = homeIn(project);
  const at = (name: string): string => posix.join(dir, name);
  const known = live || isManaged(files) ? declared(files) : new Map();
  const fresh = packages.filter(({ name }) => !known.has(normalName(name)));
  const lock = lockFiles.find((name) => textOf(project, at(name)));
  const { project: standard, tool } = pyprojectOf(files, dir);
  const usesPoetry = lock === 'poetry.lock' || (!lock && tool.poetry);
  if (
    !live ||
    (!lock && !usesPoetry && (!standard || (files.has(at('requirements.txt')) && standard.dependencies.length === 0)))
  ) {
    const [path, head] = live ? [at('requirements.txt'), ''] : ['requirements.txt', pinnedNote];
    const old = live || isManaged(files) ? (files.get(path) ?? head) : head;
    const lines = fresh.map(({ name, version }) => `${name}==${version}\n`).join('');
    return new Map(fresh.length > 0 ? [[path, old.replace(/(?<=[^\n])$/, '\n') + lines]] : []);
  }
  const isLocked = packages.every(
    ({ name, version }) => locked(textOf(project, at(lock ?? 'uv.lock'))).get(normalName(name)) === version,
  );
  const isAsSaved =
    existsSync(join(live, at('pyproject.toml'))) &&
    readFileSync(join(live, at('pyproject.toml')), 'utf8') === files.get(at('pyproject.toml'));
  if (fresh.length === 0 && (!lock || (isLocked && isAsSaved))) return new Map();

  const version = /@generated by Poetry ([\d.]+\d)/.exec(textOf(project, at('poetry.lock')))?.[1];
  const manager = usesPoetry ? { name: 'poetry', version } : { name: 'uv' };
  const [add, relock] = usesPoetry
    ? ['poetry add --lock --no-interaction', `poetry lock${version?.startsWith('1.') ? ' --no-update' : ''}`]
    : [`uv add ${lock ? '--no-sync' : '--frozen'}`, 'uv lock'];
  const names = fresh.map((each) => (lock || usesPoetry ? each.name : `${each.name}>=${each.version}`));
  return withTool(python, cacheDir, { tool: manager, dir: project.dir }, site, async (box) => {
    // Poetry tries only the newest version, which may have dropped a Python that the project still supports.
    const anyVersion = usesPoetry && names.length > 0 ? ` || "$PYTHON" -m ${add} "\${@/%/>=0}"` : '';
    const { ok, output } = await shell(
      box,
      `"$PYTHON" -m ${names.length > 0 ? add : relock} "$@"${anyVersion}`,
      names,
      dir,
    );
    if (!ok) throw new SurefootError('setup', `${manager.name} could not lock it: ${brief(output.slice(-400), 400)}`);
    return changedIn(box, ['pyproject.toml', ...(lock ? [lock] : [])].map(at), files);
  });
}

export async function installInto(
  python: Interpreter,
  cacheDir: string,
  names: string[],
  project: Project,
  site: Site,
): Promise<Installed> {
  const packages = await install(pipInstaller(python, cacheDir, project), names, site);
  const installed = packages.filter(isInstalled);
  if (project.files.size === 0 || installed.length === 0) return { packages, files: new Map() };
  try {
    const files = await listed(python, cacheDir, project, installed, site);
    // The checks run with what was locked, which may be older than the newest.
    const versions = locked([...files.values()].join('\n'));
    const asLocked = (each: PackageStatus): PackageStatus => ({
      ...each,
      version: versions.get(normalName(each.name)) ?? each.version,
    });
    return { packages: packages.map((each) => (isInstalled(each) ? asLocked(each) : each)), files };
  } catch (error) {
    if (!(error instanceof SurefootError)) throw error;
    const failed = ({ name }: PackageStatus): PackageStatus => ({ name, status: 'failed', detail: error.message });
    return { packages: packages.map((each) => (isInstalled(each) ? failed(each) : each)), files: new Map() };
  }
}
