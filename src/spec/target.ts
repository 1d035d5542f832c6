import { posix } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { SurefootError } from '../core/error.js';
import { didYouMean } from '../core/nearest.js';
import type { ProgramKind, Target } from '../core/task.js';
import { plainText } from '../core/text.js';
import { knownLanguage, languageFor, languageOfPath } from '../toolchains/index.js';
import { namedEntry } from './entry.js';
import { readKind } from './kinds.js';
import { namedLanguage, statedLanguage } from './mentions.js';

const oftenMisspelt = ['python', 'javascript', 'typescript', 'nodejs', 'html'];
const sorted = (word: string): string => [...word].sort().join('');

function chosenLanguage(given: string): string {
  const name = given.trim().toLowerCase();
  const known = knownLanguage(name);
  if (known) return known.name;
  if (!/^[a-z][a-z\d +#.-]{0,39}$/.test(name)) {
    throw new SurefootError('usage', `${JSON.stringify(given.slice(0, 60))} is not the name of a language.`, {
      hint: 'Give python, javascript, typescript, web or the name of another language.',
    });
  }
  const near = oftenMisspelt.filter(
    (each) => distance(name, each) <= (each.length > 6 ? 2 : 1) || sorted(name) === sorted(each),
  );
  if (near.length > 0)
    throw new SurefootError('usage', `Unknown language "${given}".`, { hint: didYouMean(name, near) });
  return name;
}

function languageIn(text: string, kind: ProgramKind | 'web-app'): string | null {
  const file = namedEntry(text, () => true);
  const ofFile = file === null ? undefined : languageOfPath(file)?.name;
  const stated = statedLanguage(text);
  const named = ofFile === 'web' && stated !== null && kind === 'server' ? stated : (ofFile ?? stated);
  const inBrowser = kind === 'page' || kind === 'web-app' || kind === 'window';
  if (named === 'javascript' && inBrowser && !/\bnode\b/i.test(text)) return 'web';
  return named ?? (kind === 'page' ? 'web' : null);
}

export function kindIn(language: string, read: ProgramKind | 'web-app'): ProgramKind {
  if (language === 'web') return 'page';
  // A page in any other language needs a program to serve it.
  return read === 'page' || read === 'web-app' ? 'server' : read;
}

/** Reads what is to be built from the requirement's own words. `language` is the user's explicit choice. */
export function readTarget(
  requirement: string,
  language?: string,
  testCommand = '',
): { target: Target; languageStated: boolean } {
  const text = plainText(requirement).replaceAll('\u00a0', ' ');
  const kind = readKind(text);
  const stated = language === undefined ? languageIn(text, kind) : chosenLanguage(language);
  const name = stated ?? 'python';
  const entry =
    namedEntry(text, (path) => languageOfPath(path)?.name === name) ??
    // As in `rustc main.rs`, which wants the file at the top.
    testCommand.split(/\s/).find((word) => word === posix.basename(languageFor(name).entry)) ??
    languageFor(name).entryIn?.(text) ??
    languageFor(name).entry;
  return { target: { language: name, entry, kind: kindIn(name, kind) }, languageStated: stated !== null };
}

/** The target in the language that a role has decided on. `requirement` may name its entry. */
export function inLanguage(target: Target, decision: string, requirement = ''): Target {
  // A language that the registry lacks counts if the requirement has its name.
  const isOwnWord =
    /^[a-z][\w+#]+$/i.test(decision) &&
    requirement
      .toLowerCase()
      .split(/[^\w+#]+/)
      .includes(decision.toLowerCase());
  const language = namedLanguage(decision) ?? (isOwnWord ? decision.toLowerCase() : null);
  if (!language || language === target.language) return target;
  const entry =
    namedEntry(requirement, (path) => languageOfPath(path)?.name === language) ??
    languageFor(language).entryIn?.(requirement) ??
    languageFor(language).entry;
  return { language, entry, kind: language === 'web' ? 'page' : target.kind };
}
