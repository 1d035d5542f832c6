import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse } from 'yaml';
import { messageOf, SurefootError } from '../core/error.js';
import { type Hash, hashBytes } from '../core/hash.js';
import { didYouMean } from '../core/nearest.js';
import { withHome } from '../core/paths.js';
import { readTextFile, refuseNoBreakSpaces } from '../core/text.js';
import { parseName } from '../models/local/name.js';
import { addedSettings, type Layer, type ModelLayer, parseLayer, type SettingsInput, settingNames } from './schema.js';

const largestFile = 64 * 1024;

/** Read where they are used, and never stored with a run. */
const otherVariables = [
  'SUREFOOT_HOME',
  'SUREFOOT_TRUST',
  'SUREFOOT_QUEUE_URL',
  'SUREFOOT_DATABASE_URL',
  'SUREFOOT_BLOB_URL',
  'SUREFOOT_WEBHOOK_URL',
  'SUREFOOT_WEBHOOK_SECRET',
];

const variableOf = (name: string): string => `SUREFOOT_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

export function fromCaller(given: SettingsInput, cwd: string): Layer {
  return layerOf(given, cwd, (name) => `The setting "${name}"`);
}

export function fromEnvironment(env: NodeJS.ProcessEnv, cwd: string): Layer {
  const settingOf = new Map(settingNames().map((name) => [variableOf(name), name]));
  const input: Record<string, unknown> = {};
  for (const [variable, value] of Object.entries(env)) {
    if (!variable.startsWith('SUREFOOT_') || !value || otherVariables.includes(variable)) continue;
    const name = settingOf.get(variable);
    if (!name) {
      const hint = didYouMean(variable, [...settingOf.keys(), ...otherVariables]);
      throw new SurefootError('usage', `The variable ${variable} is unknown.`, { hint });
    }
    input[name] = name === 'roles' ? roleModels(value.split(',')) : value;
  }
  return layerOf(input, cwd, (path) => `The variable ${variableOf(path.split('.')[0] ?? '')}`);
}

export interface SettingsFile {
  path: string;
  layer: Layer;
  /** Names this version of the file. */
  fingerprint: Hash;
}

export function fromFile(path: string): SettingsFile {
  let [text, input]: [string, unknown] = ['', {}];
  try {
    if (existsSync(path)) text = readTextFile(path, largestFile);
    refuseNoBreakSpaces(text);
    // Every value is read as text, as from a flag, so that a bare `maxTime: 30` is not taken for milliseconds.
    input = parse(text, { schema: 'failsafe', logLevel: 'error' }) || {};
  } catch (cause) {
    // Only the first line: the rest quotes the file, which may be a link to something private.
    const problem = messageOf(cause).split('\n')[0]?.replace(/[:.]$/, '');
    throw new SurefootError('usage', `${path} cannot be read: ${problem}.`, { hint: 'Correct or remove it.', cause });
  }
  const layer = layerOf(input, dirname(path), (name) => (name ? `The setting "${name}" in ${path}` : path));
  return { path, layer, fingerprint: hashBytes(text) };
}

/** Reads `ROLE=SPEC` pairs. */
export function roleModels(pairs: string[]): Record<string, string> {
  const entries = pairs.map((pair) => {
    const at = pair.indexOf('=');
    if (at > 0) return [pair.slice(0, at).trim(), pair.slice(at + 1)];
    throw new SurefootError('usage', `"${pair}" does not give a role and its model.`, {
      hint: 'Write ROLE=SPEC, such as programmer=openai:gpt-4.1.',
    });
  });
  return Object.fromEntries(entries);
}

/** Makes paths absolute, so that they mean the same when the run is resumed from another folder. */
function layerOf(input: unknown, dir: string, describe: (name: string) => string): Layer {
  const layer = parseLayer(input, describe);
  const anchored = anchorModel(layer, dir);
  if (layer.chain && /\/|\.ya?ml$/.test(layer.chain)) anchored.chain = resolve(dir, withHome(layer.chain));
  for (const [name, { isPath }] of addedSettings) {
    const path: unknown = Reflect.get(layer, name);
    if (isPath && typeof path === 'string') Object.assign(anchored, { [name]: resolve(dir, withHome(path)) });
  }
  if (layer.roles) {
    anchored.roles = Object.fromEntries(Object.entries(layer.roles).map(([id, role]) => [id, anchorModel(role, dir)]));
  }
  return anchored;
}

function anchorModel<Given extends ModelLayer>(layer: Given, dir: string): Given {
  const name = layer.model?.match(/^local:(.+\.gguf)$/i)?.[1];
  if (!name || name.startsWith('~/') || 'repo' in parseName(name)) return { ...layer };
  return { ...layer, model: `local:${resolve(dir, name)}` };
}
