import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { SurefootError } from '../../core/error.js';
import type { PackageStatus } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import { combined, type Layer, type Tools } from '../../sandbox/sandbox.js';
import { framesIn } from '../compiled/source.js';
import { alsoAs, askCompiler, createWarmer, mayFetch, named, outermost, readyBy, refusal } from '../compiled/tools.js';
import { idleToolchain } from '../generic/index.js';
import type { Project, Site, Toolchain } from '../language.js';
import { shellPath } from '../paths.js';
import { registryAccess, toolSettings } from '../registries.js';
import { changedIn, compilerLimits, inToolBox, shell } from '../tool-box.js';
import { binaryOf, declared, lockedVersion, manifestsOf, newManifest, targetFor, tomlOf, typed } from './project.js';
import { cargoRegistry } from './registry.js';
import { missingCrates, usesClippy } from './units.js';

const cure = 'Install it from https://rustup.rs, or with "sudo apt install cargo" or "brew install rust".';
const crateName = /^([a-z][\w-]*)(?:@[\^~=]?\d[\w.+-]*)?(?:\[([\w, -]+)\])?$/i;
const settingsFiles = /(?:^|\/)(?:Cargo\.(?:toml|lock)|\.cargo\/config(?:\.toml)?)$/;

/** A build script, a macro or a wrapper of the project's own runs while it is compiled, so each check compiles its crates anew. */
function runsWhileBuilt(files: Files): boolean {
  const hooks = named(files, /(?:^|\/)(?:build\.rs|\.cargo\/config(?:\.toml)?)$/);
  return (
    hooks.size > 0 ||
    [...manifestsOf(files).values()].some((text) =>
      /"(?:build|proc[-_]macro)":["t]|"proc-macro"/.test(JSON.stringify(tomlOf(text))),
    )
  );
}

export async function openToolchain(cacheDir: string): Promise<Toolchain> {
  const { execa } = await import('execa');
  const installations = new Map<string, Promise<{ root: string; version: string }>>();
  function installation(channel: string): Promise<{ root: string; version: string }> {
    const ask = ['rustc', ...(channel ? [`+${channel}`] : []), '--print', 'sysroot'];
    const found =
      installations.get(channel) ??
      askCompiler('Rust', ask, cure).then(async ([root = '']) => ({
        root,
        version: (await execa(join(root, 'bin/rustc'), ['-V'])).stdout,
      }));
    installations.set(channel, found);
    return found;
  }
  const usual = await installation('');
  const downloads = process.env.CARGO_HOME ?? join(homedir(), '.cargo');
  const settings = await toolSettings(cargoRegistry);
  const warm = createWarmer(cacheDir);

  /** The version that the project pins, where rustup has it. Without rustup, Cargo too takes no notice of the pin. */
  async function compilerFor(files: Files): Promise<Tools & { version: string }> {
    const pin = files.get('rust-toolchain.toml') ?? files.get('rust-toolchain') ?? '';
    const channel = /^(?:channel\s*=\s*")?(\w[\w.-]*)"?\s*$/m.exec(pin)?.[1] ?? '';
    const { root, version } = await installation(channel).catch(() => usual);
    return {
      version,
      readable: [root],
      path: [join(root, 'bin')],
      env: { CARGO_TERM_COLOR: 'never' },
      limits: compilerLimits,
    };
  }

  // Not all of Cargo's folder, which holds the token for publishing.
  const downloaded = ['registry/index', 'registry/cache', 'git/db'].map((folder) => join(downloads, folder));
  const offline = (compiler: Tools): Tools =>
    combined([settings, compiler, { readable: downloaded, env: { CARGO_NET_OFFLINE: 'true' } }]);

  async function layersFor(project: Project, site: Site): Promise<Layer[]> {
    const { files, live } = project;
    const roots = outermost(files, 'Cargo.toml').slice(0, 8);
    if (roots.length === 0) return [];
    const [compiler, online] = [await compilerFor(files), mayFetch(project)];
    const whole = Boolean(live) && !runsWhileBuilt(files);
    const lints = Boolean(live) && usesClippy(files);
    const clippy = lints ? 'cargo clippy --all-targets --keep-going' : '';
    return warm(site, {
      name: 'rust',
      inputs: [compiler, settings, whole, lints],
      ats: ['~/.cargo/registry', '~/.cargo/git', ...roots.map((dir) => posix.join(dir, 'target'))],
      tools: online ? combined([await registryAccess(cargoRegistry), compiler]) : offline(compiler),
      files: named(files, settingsFiles),
      sources: whole ? project : undefined,
      async work(box) {
        // Only the dependencies are compiled then, and each of the project's own files is an empty program.
        for (const path of whole ? [] : named(files, /\.rs$/).keys()) await box.write(path, 'fn main() {}\n');
        const link =
          'mkdir -p ~/.cargo/{registry,git}; for f in registry/index registry/cache git/db; do [ -d "$1/$f" ] && ln -s "$1/$f" ~/.cargo/$f; done';
        if (!online) await shell(box, link, [downloads]);
        let made = false;
        for (const dir of roots) {
          // A program that is left there could be taken for one that a later build failed to make.
          const script = `cargo build --workspace; cargo test --workspace --no-run\n${clippy}\nfind target/debug -maxdepth 1 -type f -delete`;
          const { output } = await shell(box, script, [], dir);
          made ||= !missingCrates.test(output) && /^ +(?:Compiling|Finished) /m.test(output);
        }
        return made;
      },
    });
  }

  return {
    ...idleToolchain('Rust'),
    description: `Rust ${usual.version.split(' ')[1]}`,
    async boxSetup(project, site) {
      return {
        ...offline(await compilerFor(project.files)),
        project: project.dir,
        layers: await layersFor(project, site),
      };
    },
    async scaffold({ entry }, site) {
      return inToolBox(site, '', offline(await compilerFor(new Map())), async (box) => {
        const { ok, output } = await shell(box, 'cargo init --name app --vcs none && printf %s "$1" >> Cargo.toml', [
          targetFor(entry),
        ]);
        if (!ok) throw new SurefootError('setup', `"cargo init" failed: ${output}`, { hint: cure });
        return {
          entry,
          files: new Map([...(await changedIn(box, ['Cargo.toml'], new Map())), ['.gitignore', '/target\n']]),
        };
      });
    },
    async install(names, { dir: folder, files, entry, live }, site) {
      const root = outermost(files, 'Cargo.toml')[0] ?? '.';
      const members = [...manifestsOf(files).keys()].map(posix.dirname).sort((a, b) => b.length - a.length);
      const dir = members.find((each) => entry.startsWith(`${each}/`)) ?? root;
      const [manifest, lock] = [posix.join(dir, 'Cargo.toml'), posix.join(root, 'Cargo.lock')];
      const tools = combined([await registryAccess(cargoRegistry), await compilerFor(files)]);
      return inToolBox(site, folder, tools, async (box) => {
        // Cargo reads no manifest without a target, and a package may be installed before the code is written.
        if (!files.has(manifest)) await box.write(manifest, newManifest(entry));
        if (!files.has(entry)) await box.write(entry, 'fn main() {}\n');
        const refused = new Map<string, PackageStatus>();
        for (const name of names.filter((each) => !declared(files).includes(each))) {
          const [, crate, features] = crateName.exec(name) ?? [];
          const words = [name.replace(/\[.*/, ''), ...(features ? ['--features', features] : [])];
          const { ok, output } = crate
            ? await shell(box, 'cargo add "$@"', words, dir)
            : { ok: false, output: 'could not be found in registry' };
          if (!ok) refused.set(name, refusal(name, output, /could not be found in registry/));
        }
        const { ok, output } = await shell(box, 'cargo fetch', [], dir);
        const locked = (await changedIn(box, [lock], new Map())).get(lock);
        const packages = names.map((name): PackageStatus => {
          const crate = crateName.exec(name)?.[1] ?? '';
          const unknown = new RegExp(`no matching package (?:named|found)[^\`]*\`${crate}\``);
          return (
            refused.get(name) ??
            (ok ? { name, status: 'installed', version: lockedVersion(locked, crate) } : refusal(name, output, unknown))
          );
        });
        return {
          packages,
          files: ok ? await changedIn(box, live && !files.has(lock) ? [manifest] : [manifest, lock], files) : new Map(),
        };
      });
    },
    lacking(names, _live, files) {
      const cache = join(downloads, 'registry/cache');
      const crates = existsSync(cache)
        ? readdirSync(cache).flatMap((registry) => readdirSync(join(cache, registry)))
        : [];
      const lock = files.get(posix.join(outermost(files, 'Cargo.toml')[0] ?? '.', 'Cargo.lock'));
      const isThere = (name: string): boolean => {
        const wanted = `${name}-${lockedVersion(lock, name) ?? ''}`;
        return crates.some((crate) => crate.startsWith(wanted) && /^[\d.]/.test(crate.slice(wanted.length)));
      };
      return [...new Set([...names, ...declared(files, false).filter((name) => !isThere(name))])];
    },
    ready: readyBy(typed, ({ files, entry }, launchers) => {
      const built = shellPath(`target/debug/${binaryOf(files, entry)}`);
      const paths = launchers.filter((each) => !each.startsWith('cargo '));
      return [
        // The box may hold the program of an earlier build.
        `rm -f ${paths.map(shellPath).join(' ')}`,
        'cargo build -q --message-format short',
        ...(launchers.some((each) => / (?:--release|-r)\b/.test(each)) ? ['cargo build -q --release'] : []),
        ...paths.map((path) => alsoAs(built, path)),
      ];
    }),
    start({ files, entry }) {
      const binary = binaryOf(files, entry);
      return binary ? ['cargo', 'run', '-q', '--bin', binary, '--'] : ['cargo', 'build', '-q'];
    },
    crash({ stderr }, { files }) {
      if (!/^thread '.*'.* (?:panicked at|has overflowed its stack)/m.test(stderr)) return null;
      return { errorType: 'panic', locations: framesIn(stderr, /panicked at (\S+\.rs):(\d+)/g, files) };
    },
  };
}
