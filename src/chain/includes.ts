import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { messageOf } from '../core/error.js';
import { checkPath } from '../project/paths.js';
import { isSecretFile } from '../project/secret-files.js';
import { readText } from './text.js';

const deepestNesting = 8;
const mostIncludes = 1000;
const mostIncludedChars = 4_000_000;
const include = /\{\{>\s*([^\s{}]+)\s*\}\}/g;

/** Replaces each `{{> file}}` by that file: in the chain's folder `dir`, or else in `shipped`. */
export function withIncludes(source: unknown, dir: string, shipped: string): unknown {
  let [count, chars] = [0, 0];

  function fill(value: unknown, depth: number): unknown {
    // Each level of steps is a list and a mapping, under the four levels that lead to the first.
    if (depth > 2 * deepestNesting + 5)
      throw new Error(`Steps or included prompts nest more than ${deepestNesting} deep.`);
    const inner = (item: unknown): unknown => fill(item, depth + 1);
    if (Array.isArray(value)) return value.map(inner);
    if (typeof value === 'object' && value !== null) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
    }
    if (typeof value !== 'string') return value;
    return value.replace(include, (_tag, name: string) => {
      const folder = [dir, shipped].find((one) => existsSync(resolve(one, name)));
      if (!folder) throw new Error(`There is no prompt file ${join(dir, name)}.`);
      const text = readPrompt(folder, name);
      chars += text.length;
      if (++count > mostIncludes || chars > mostIncludedChars) {
        throw new Error(`It includes more than ${mostIncludes} prompts or ${mostIncludedChars} characters.`);
      }
      return String(inner(text));
    });
  }
  return fill(source, 0);
}

/** A chain can come with somebody's repository, and what it includes is sent to a model's server. */
function readPrompt(folder: string, name: string): string {
  const file = realpathSync(resolve(folder, name));
  const path = relative(realpathSync(folder), file);
  if ('problem' in checkPath(path) || isSecretFile(file)) {
    throw new Error(`${name} cannot be included: a prompt file must be in the chain's folder, and hold no secrets.`);
  }
  try {
    return readText(file).trimEnd();
  } catch (cause) {
    throw new Error(`${file}: ${messageOf(cause)}`, { cause });
  }
}
