import type { Effects } from '../core/effects.js';
import type { PackageStatus } from '../core/evidence.js';
import type { Files, Snapshot } from '../core/snapshot.js';
import type { Target, Task } from '../core/task.js';
import { type Language, languageFor, languageOfPath } from '../toolchains/index.js';
import { isManifest } from '../toolchains/units.js';
import { borrowsPlaywright } from '../toolchains/web/borrowed.js';

interface Asking {
  task: Task;
  target: Target;
  effects: Effects;
  key: string;
  signal: AbortSignal;
}

export interface Provided {
  packages: PackageStatus[];
  /** The manifests and lock files that listing them has changed. */
  files: Snapshot;
}

/** Installs, with consent, what a snapshot imports or declares and its base did not, and the packages that a role asks for. */
export async function provide(
  snapshot: Snapshot,
  { task, target, effects, key, signal }: Asking,
  asked: { language: Language; names: string[] } | null = null,
): Promise<Provided> {
  const [before, after] = [await effects.workspace.files({}), await effects.workspace.files(snapshot)];
  const changed = Object.keys(snapshot);
  const main = languageFor(target.language);
  const provided: Provided = { packages: [], files: {} };
  const all = [main, ...(asked ? [asked.language] : []), ...changed.flatMap((path) => languageOfPath(path) ?? [])];
  // A page has no packages of its own, and TypeScript's are those of JavaScript.
  for (const language of all.filter(({ units }, at) => units && all.findIndex((each) => each.units === units) === at)) {
    const own = asked && asked.language.units === language.units ? asked.names : [];
    // Until an install has written a new project's manifest, that is made from what the code imports.
    const isListed =
      task.repo !== undefined || own.length > 0 || (language.isManaged?.(after) ?? language.declared !== undefined);
    if (!isListed && language !== main) continue;
    const names = new Set([...(await newImports(language, changed, before, after)), ...own]);
    if (task.repo && own.length === 0 && borrowsPlaywright(after)) names.delete('@playwright/test');
    if (isListed) {
      const fresh = freshLines(changed.filter(isManifest), before, after);
      for (const name of (await language.declared?.(before)) ?? []) if (!own.includes(name)) names.delete(name);
      const isKept = task.repo || (language.isManaged?.(after) ?? true);
      for (const name of isKept ? ((await language.declared?.(after)) ?? []) : [])
        if (!task.repo || fresh.has(plain(name))) names.add(name);
    }
    if (names.size === 0 && !task.repo) continue;
    const request = { target, language: language.name, names: [...names].sort(), ...(isListed && { snapshot }) };
    const { packages, files } = await effects.install(
      `${key}/install${language === main ? '' : `-${language.name}`}`,
      request,
      signal,
    );
    provided.packages.push(
      ...packages.map((each) => (language === main ? each : { ...each, language: language.name })),
    );
    Object.assign(provided.files, files);
  }
  return provided;
}

/** The packages that the changed files import and the base did not. */
async function newImports(language: Language, changed: string[], before: Files, after: Files): Promise<string[]> {
  // Parsing a large project is slow. Its other files count by name alone, as local modules, until a new import appears.
  const touched = (files: Files): Files =>
    new Map([...files].map(([path, text]) => [path, changed.includes(path) || isManifest(path) ? text : '']));
  let needed = await language.dependencies(touched(after));
  for (const files of [touched(before), before]) {
    const had = needed.length > 0 ? await language.dependencies(files) : [];
    needed = needed.filter((name) => !had.includes(name));
  }
  return needed;
}

const plain = (name: string): string => name.toLowerCase().replaceAll(/[_.]/g, '-');

/** The words in the new lines of these manifests, among which are the packages that were added or given another version. */
function freshLines(paths: string[], before: Files, after: Files): Set<string> {
  const itemsOf = (text = ''): string[] => text.split(/[\n,{}[\]]/).map((item) => item.trim());
  const items = paths
    .filter((path) => !/lock|\.sum$/.test(path))
    .flatMap((path) => itemsOf(after.get(path)).filter((item) => !itemsOf(before.get(path)).includes(item)));
  return new Set(items.flatMap((item) => plain(item).match(/@?[\w/-]+/g) ?? []));
}
