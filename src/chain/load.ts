import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { z } from 'zod';
import { messageOf, SurefootError } from '../core/error.js';
import { didYouMean } from '../core/nearest.js';
import { refuseNoBreakSpaces } from '../core/text.js';
import { withIncludes } from './includes.js';
import { chainExtensions } from './registry.js';
import { type Chain, chainSchema } from './schema.js';
import { readText } from './text.js';
import { chainProblems } from './validate.js';

const shipped = fileURLToPath(new URL('../../chains', import.meta.url));

export function shippedChains(): string[] {
  return readdirSync(shipped)
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => basename(file, '.yaml'));
}

/** Loads a shipped chain by name, or a YAML file or a folder that an extension reads by path, over the shared team and phrases. */
export function loadChain(nameOrPath: string, cwd: string): Chain {
  const file = locate(nameOrPath, cwd);
  const refuse = (problems: string[]): SurefootError =>
    new SurefootError('usage', [`The chain ${file} cannot be used:`, ...problems].join('\n  '), {
      hint: 'docs/chains.md describes the format.',
    });

  let source: Record<string, unknown>;
  try {
    const [team, own] = [
      readMapping(join(shipped, 'prompts/team.yaml')),
      statSync(file).isDirectory() ? fromFolder(file) : readMapping(file),
    ];
    const roles = { ...Object(team.roles), ...Object(own.roles) };
    const phrases = { ...Object(team.phrases), ...Object(own.phrases) };
    source = { name: basename(file, extname(file)), ...team, ...own, roles, phrases };
  } catch (error) {
    throw refuse([messageOf(error)]);
  }
  const parsed = chainSchema().safeParse(source);
  if (!parsed.success)
    throw refuse(
      parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || 'top level'}: ${message}`),
    );
  const problems = chainProblems(parsed.data);
  if (problems.length > 0) throw refuse(problems);
  return parsed.data;
}

function locate(nameOrPath: string, cwd: string): string {
  const names = shippedChains();
  if (names.includes(nameOrPath)) return join(shipped, `${nameOrPath}.yaml`);
  const file = resolve(cwd, nameOrPath);
  if (existsSync(file)) return file;
  const hint = `${didYouMean(nameOrPath, names)} Give one of ${names.join(', ')}, or the path of a YAML file.`;
  throw new SurefootError('usage', `There is no chain "${nameOrPath}".`, { hint });
}

function fromFolder(dir: string): Record<string, unknown> {
  const source = chainExtensions.find(({ readFolder }) => readFolder)?.readFolder?.(dir);
  return Object(withIncludes(source, dir, shipped));
}

function readMapping(file: string): Record<string, unknown> {
  const text = readText(file);
  // Only where the structure is, since a prompt may have them.
  refuseNoBreakSpaces(text.replace(/^([ -]*(?:\w+:)?\u00a0?).*/gm, '$1'));
  const value: unknown = parse(text, { merge: true });
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw new Error('It has no "phases:" key.');
  return withIncludes(value, dirname(file), shipped) as Record<string, unknown>;
}
