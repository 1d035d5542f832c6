import type { Target } from '../../core/task.js';
import { readTarget } from '../../spec/target.js';
import { languageOfPath, languages } from '../../toolchains/index.js';

/** Another tool may have chosen the language and the first file itself, so the files have a say. */
export function targetOf(requirement: string, paths: string[]): Target {
  const { target, languageStated } = readTarget(requirement);
  if (paths.includes(target.entry)) return target;
  const programs = paths.filter((path) => languageOfPath(path)?.isTest(path) === false).sort();
  const languageOf = (path = ''): string | undefined => languageOfPath(path)?.name;
  const usual = languages.find(({ entry }) => paths.includes(entry))?.name;
  const fits = programs.some((path) => languageOf(path) === target.language);
  const chosen =
    languageStated && fits ? target.language : (usual ?? (fits ? target.language : languageOf(programs[0])));
  const found = readTarget(requirement, chosen ?? target.language).target;
  const [only, ...others] = programs.filter((path) => languageOf(path) === found.language);
  return only && others.length === 0 ? { ...found, entry: only } : found;
}
