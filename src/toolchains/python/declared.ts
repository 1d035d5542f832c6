import { posix } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import type { Files } from '../../core/snapshot.js';
import { isValidName, normalName } from './packages.js';

/** The first line of a new project's requirements.txt once an install has written it. */
export const pinnedNote = '# Pinned to the versions that the checks ran with.\n';

export const isManaged = (files: Files): boolean => files.get('requirements.txt')?.startsWith(pinnedNote) === true;

const list = z.array(z.unknown()).catch([]);
const groups = z.record(z.string(), list).catch({});
const table = z.record(z.string(), z.unknown()).catch({});
const poetry = z.object({
  dependencies: table,
  group: z.record(z.string(), z.object({ dependencies: table })).catch({}),
});
const settings = z.object({
  project: z.object({ name: z.string().catch(''), dependencies: list, 'optional-dependencies': groups }).optional(),
  'dependency-groups': groups,
  tool: z.object({ poetry: poetry.optional() }).catch({}),
});

export function pyprojectOf(files: Files, dir: string): z.infer<typeof settings> {
  try {
    return settings.parse(parse(files.get(posix.join(dir, 'pyproject.toml')) ?? ''));
  } catch {
    return settings.parse({});
  }
}

/** A name, extras, a range and a marker: never an option, an address or a path. */
const requirement = /^([\w.-]+) *(?:\[[\w ,.-]*\])? *(?:[(<>=!~][\w<>=!~.*+,() ]*)?(?:;[^@]*)?$/;
const forDevelopment = /^(?:dev|tests?|testing|lint|typing)$/;
const isList = (path: string): boolean => /(?:^|\/)requirements(?:[-_/](?:dev|tests?))?\.txt$/.test(path);
const isAside = (path: string): boolean => /(?:^|\/)(?:tests?|docs?|examples?|fixtures)\//.test(path);

/** What the project and its tests need, as pip takes it, by name. */
export function declared(files: Files): Map<string, string> {
  const paths = [...files.keys()].filter((path) => !isAside(path));
  const projects = paths
    .filter((path) => posix.basename(path) === 'pyproject.toml')
    .map((path) => pyprojectOf(files, posix.dirname(path)));
  const lines = [
    ...projects.flatMap(({ project, 'dependency-groups': more, tool }) => [
      ...(project?.dependencies ?? []),
      ...Object.entries({ ...project?.['optional-dependencies'], ...more }).flatMap(([name, each]) =>
        forDevelopment.test(name) ? each : [],
      ),
      // Poetry's ranges are its own; its lock file has the versions.
      ...[tool.poetry, ...Object.values(tool.poetry?.group ?? {})].flatMap((group) =>
        Object.keys(group?.dependencies ?? {}),
      ),
    ]),
    ...paths.filter(isList).flatMap((path) => files.get(path)?.split('\n') ?? []),
  ];
  const own = ['python', ...projects.map(({ project }) => normalName(project?.name ?? ''))];
  return new Map(
    lines.flatMap((line) => {
      const spec = typeof line === 'string' ? line.replace(/\s+[#\\].*/s, '').trim() : '';
      const name = normalName(requirement.exec(spec)?.[1] ?? '');
      return isValidName(name) && !own.includes(name) ? [[name, spec] as const] : [];
    }),
  );
}

/** The versions in the text of a uv.lock or a poetry.lock, apart from packages that it holds in several. */
export function locked(text: string): Map<string, string> {
  const all = [...text.matchAll(/^\[\[package\]\]\r?\nname = "([\w.-]+)"\r?\nversion = "([\w.+!-]+)"/gm)];
  const single = all.filter(([, name]) => all.filter((other) => other[1] === name).length === 1);
  return new Map(single.map(([, name = '', version = '']) => [normalName(name), version]));
}
