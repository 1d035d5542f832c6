import { genericLanguage } from './generic/index.js';
import { javascript, typescript } from './javascript/index.js';
import type { Language } from './language.js';
import { knownByName, knownByPath } from './names.js';
import { python } from './python/index.js';
import { web } from './web/index.js';

export { namedLanguage } from '../spec/mentions.js';
export { readTarget } from '../spec/target.js';
export type { Guide, Language, Problem, Project, TestOutcome, Toolchain } from './language.js';

const checked = [python, javascript, typescript, web];

/** Takes a name or an alias. Any other name gives a language that is written but never run. */
export function languageFor(name: string): Language {
  const canonical = knownByName(name)?.name ?? name.trim().toLowerCase();
  return checked.find((language) => language.name === canonical) ?? genericLanguage(canonical);
}

export function languageOfPath(path: string): Language | null {
  const known = knownByPath(path);
  return known ? languageFor(known.name) : null;
}
