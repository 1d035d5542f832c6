import type { InstallRequest } from '../core/effects.js';
import type { PackageStatus } from '../core/evidence.js';
import type { Snapshot, Workspace } from '../core/snapshot.js';
import type { Target } from '../core/task.js';
import { languageFor, languageOfPath } from '../toolchains/index.js';
import { runCommand } from '../toolchains/run-command.js';
import { changedIn } from '../toolchains/tool-box.js';
import type { Toolchains } from '../toolchains/toolchains.js';
import { commandsFor, isLockFile } from '../toolchains/units.js';
import { type Bench, inBox } from './bench.js';

type Subject = { target: Target; snapshot: Snapshot; packages: PackageStatus[] };
type Made = { packages: PackageStatus[]; files: Snapshot };

/** What a project's own tools do to it, as against what they find in it. Consent is the caller's concern. */
export interface SettingUp {
  /** Those of the request's packages, and of an existing project's own, that have to be installed. */
  lacking(request: InstallRequest): Promise<string[]>;
  install(request: InstallRequest, signal?: AbortSignal): Promise<Made>;
  scaffold(target: Target, signal?: AbortSignal): Promise<Made & { target: Target }>;
  format(subject: Subject, signal?: AbortSignal): Promise<Snapshot>;
}

export function settingUp(
  { workspace, sandbox, live }: { workspace: Workspace; sandbox: Bench['sandbox']; live?: string },
  tools: Toolchains,
  lend: <T>(subject: Subject, work: (bench: Bench) => Promise<T>, signal?: AbortSignal) => Promise<T>,
): SettingUp {
  const install: SettingUp['install'] = async ({ target, language, names, snapshot }, signal) => {
    const toolchain = await tools.toolchainFor(language);
    const site = { sandbox, signal };
    const { packages, files } = await (snapshot
      ? lend(
          { target, snapshot, packages: [] },
          ({ project }) => {
            // Only a project without files is installed by names alone.
            const files = project.files.size > 0 ? project.files : new Map([[target.entry, '']]);
            return toolchain.install(names, { ...project, files }, site);
          },
          signal,
        )
      : toolchain.install(names, { dir: '', files: new Map(), entry: target.entry, packages: [] }, site));
    const written = await workspace.write(snapshot ?? {}, files);
    return { packages, files: Object.fromEntries(Object.entries(written).filter(([path]) => files.has(path))) };
  };

  return {
    install,
    async lacking({ language, names, snapshot }) {
      const toolchain = live && (await tools.toolchainFor(language).catch(() => null));
      return toolchain ? (toolchain.lacking?.(names, live, await workspace.files(snapshot ?? {})) ?? names) : names;
    },
    async scaffold(wanted, signal) {
      const toolchain = await tools.toolchainFor(wanted.language);
      const { files, ...settled } = (await toolchain.scaffold?.(wanted, { sandbox, signal })) ?? { files: new Map() };
      const target = { ...wanted, ...settled };
      const made: Made = { packages: [], files: await workspace.write({}, files) };
      const all = [languageFor(target.language), ...[...files.keys()].flatMap((path) => languageOfPath(path) ?? [])];
      for (const language of all.filter(({ units }, at) => all.findIndex((each) => each.units === units) === at)) {
        const names = (await language.declared?.(files)) ?? [];
        if (names.length === 0) continue;
        const own = await install({ target, language: language.name, names, snapshot: made.files }, signal);
        made.packages.push(...own.packages);
        Object.assign(made.files, own.files);
      }
      return { ...made, target };
    },
    async format(subject, signal) {
      const { snapshot } = subject;
      const [before, after] = [await workspace.files({}), await workspace.files(snapshot)];
      const paths = Object.keys(snapshot).filter((path) => after.has(path) && !isLockFile(path));
      const formatters = (some: string[]) => commandsFor(after, some).filter(({ checks }) => checks === 'format');
      if (formatters(paths).length === 0) return snapshot;
      // Boxes are given the real secrets, and `write` takes either.
      const formatted = (content: Snapshot, some: string[]) =>
        lend(
          { ...subject, snapshot: content },
          (bench) =>
            inBox(bench, async (box) => {
              const unformatted = await changedIn(box, some, new Map());
              for (const command of formatters(some)) await runCommand(box, bench.project, command);
              return changedIn(box, some, unformatted);
            }),
          signal,
        );
      const changes = await formatted(snapshot, paths);
      // A file that the formatter would have changed anyway is left alone, so that the change stays small.
      const old = [...changes.keys()].filter((path) => before.has(path));
      const untidy = old.length > 0 ? await formatted({}, old) : new Map();
      return workspace.write(
        snapshot,
        [...changes].filter(([path]) => !untidy.has(path)),
      );
    },
  };
}
