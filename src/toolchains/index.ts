import { genericLanguage, writtenOnly } from './generic/index.js';
import { go } from './go/index.js';
import { java } from './java/index.js';
import { javascript, typescript } from './javascript/index.js';
import type { Language } from './language.js';
import { extensionOf } from './paths.js';
import { python } from './python/index.js';
import { rust } from './rust/index.js';
import { web } from './web/index.js';

export type { Guide, Language, Problem, Project, TestOutcome, Toolchain } from './language.js';

/** Every language that Surefoot knows. A toolchain is a folder here and its place in this list. */
export const languages: Language[] = [python, javascript, typescript, web, go, rust, java, ...writtenOnly];

/** Takes a name or an alias, with or without a version. */
export function knownLanguage(name: string): Language | undefined {
  const lower = name.trim().toLowerCase();
  const unversioned = lower.slice(0, 40).replace(/[ -]?v?\d[\d.]*\+?$/, '');
  return languages.find((each) => [each.name, ...each.aliases].some((a) => a === lower || a === unversioned));
}

/** An unknown name gives a language that is written but never run. */
export function languageFor(name: string): Language {
  return knownLanguage(name) ?? genericLanguage({ name: name.trim().toLowerCase() });
}

export function languageOfPath(path: string): Language | null {
  const extension = extensionOf(path);
  return languages.find((each) => each.extensions.includes(extension)) ?? null;
}

/** False only if the file's language is known, and the text is known not to parse. */
export async function parses(path: string, text: string): Promise<boolean> {
  return (await languageOfPath(path)?.parses(path, text)) ?? true;
}
