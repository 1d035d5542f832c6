import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { SurefootError } from '../../core/error.js';

export interface HubName {
  repo: string;
  /** A quantisation such as `Q4_K_M`, or a file's path in the repository. */
  variant: string | undefined;
}

const hubName = /^(\w[\w.-]*\/\w[\w.-]*)(?::(.+))?$/;
const splitSuffix = /-(\d{5})-of-(\d{5})\.gguf$/i;
const preferredQuants = ['Q4_K_M', 'Q4_K_S', 'Q5_K_M', 'Q4_0', 'Q6_K', 'Q8_0'];

const isGguf = (path: string): boolean => /\.gguf$/i.test(path);

/** `owner/repo`, `owner/repo:QUANT` and `owner/repo:file.gguf` are on the hub; any other `.gguf` is a path. */
export function parseName(name: string): HubName | { path: string } {
  const [, repo, variant] = hubName.exec(name) ?? [];
  if (repo && (variant || !isGguf(name))) return { repo, variant };
  if (isGguf(name)) return { path: name.startsWith('~/') ? join(homedir(), name.slice(2)) : resolve(name) };
  throw new SurefootError('usage', `"${name}" is neither a model on the hub nor a .gguf file.`, {
    hint: 'Write local:owner/repo, local:owner/repo:Q4_K_M, local:owner/repo:file.gguf or local:path/to/file.gguf.',
  });
}

/** The GGUF files that a model can be loaded from: no later parts of a split file, and no vision projectors. */
export function entryFiles(paths: string[]): string[] {
  return paths.filter(
    (path) => isGguf(path) && !/mmproj/i.test(path) && Number(splitSuffix.exec(path)?.[1] ?? 1) === 1,
  );
}

/** Every part of the model that `variant` names among these paths, the first part first; none if one is missing. */
export function chooseFiles(paths: string[], variant: string | undefined): string[] {
  const entries = entryFiles(paths).sort((a, b) => a.length - b.length || a.localeCompare(b));
  const wanted = variant ? [variant] : preferredQuants;
  const named = wanted.flatMap((each) => entries.filter((path) => matches(path, each)))[0];
  const first = named ?? (!variant && entries.length === 1 ? entries[0] : undefined);
  const parts = first ? partsOf(first) : [];
  return parts.every((part) => paths.includes(part)) ? parts : [];
}

function matches(path: string, variant: string): boolean {
  if (isGguf(variant)) return path === variant;
  const stem = basename(path).replace(splitSuffix, '.gguf').slice(0, -'.gguf'.length).toLowerCase();
  return ['-', '.', '_'].some((separator) => `-${stem}`.endsWith(separator + variant.toLowerCase()));
}

function partsOf(first: string): string[] {
  const count = splitSuffix.exec(first)?.[2];
  if (!count) return [first];
  return Array.from({ length: Number(count) }, (_, index) =>
    first.replace(splitSuffix, `-${String(index + 1).padStart(5, '0')}-of-${count}.gguf`),
  );
}
