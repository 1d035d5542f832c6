import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import type { ModelProfile } from '../core/model.js';
import { type Layer, type ModelLayer, modelSettingNames, type SettingsInput } from './schema.js';
import { fromCaller, fromEnvironment, fromFile } from './sources.js';
import { providerOf, refuseGrants, refuseRedirectedKeys, refuseUnconfinedCommand } from './trust.js';

export type { SettingsInput };

export interface ModelSettings {
  /** Absent: the default local model. */
  model?: string;
  baseUrl?: string;
  /** The working folder's settings file, if `baseUrl` came from there. No key may go to such an address. */
  baseUrlFrom?: string;
  /** Overrides what is known or found out about the model. */
  profile?: Partial<Pick<ModelProfile, 'window' | 'outputLimit' | 'editFormat' | 'strength'>>;
}

/** Resolved settings. They are stored with the run, so they never hold a key. */
export interface Settings extends ModelSettings {
  /** A model for each role, by the role's name in the chain. */
  roles: Record<string, ModelSettings>;
  chain: string;
  language?: string;
  testCmd?: string;
  /** The working folder's settings file, if `testCmd` came from there. Such a command runs only in the sandbox. */
  testCmdFrom?: string;
  sandbox: 'auto' | 'none';
  install: boolean;
  strict: boolean;
  seed: number;
  maxCost?: number;
  maxTokens?: number;
  maxTimeMs?: number;
  /** At a cap: stop resumably (the default), or deliver the best so far. */
  atCap?: 'stop' | 'deliver';
  /** The names of steps or phases to switch off. */
  skip?: string[];
  /** Trades tokens for working programs, as the chain's `efforts` say. */
  effort?: 'low' | 'normal' | 'high';
  /** Pause for a person after design and after testing. */
  interactive?: boolean;
  /** Overrides the mode that the chain gives its gate. */
  gate?: Layer['gate'];
  estimator?: string;
  /** A folder of the user's documents for the gate to look in. */
  docs?: string;
  /** The web search that the gate may use. Queries leave the machine, so there is no default. */
  web?: 'searxng' | 'brave' | 'tavily';
  searchUrl?: string;
  webRecord?: string;
  webReplay?: string;
  /** A model of an OpenAI-compatible image API. Without one, the chat model draws SVG. */
  imageModel?: string;
  imageUrl?: string;
  /** Show each party its nearest experience, if that is at least this similar and within this many tokens. */
  experience?: boolean;
  experienceFloor?: number;
  experienceTokens?: number;
  /** Set by evaluations: what was learned on this very requirement is never used. */
  holdOut?: boolean;
  /** Set by evaluations: the gate's thresholds by subtask, in place of any profile's. */
  thresholds?: Record<string, number>;
}

export interface Surroundings {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** By default `homeFolder(env)`. */
  home?: string;
}

const defaults: Settings = { roles: {}, chain: 'surefoot', sandbox: 'auto', install: false, strict: false, seed: 0 };

/** Where runs, models and the user's own settings are kept. */
export function homeFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.SUREFOOT_HOME || envPaths('surefoot', { suffix: '' }).data);
}

export function settingsFiles({ cwd = '.', env = process.env, home }: Surroundings): { own: string; folder: string } {
  return { own: join(resolve(home ?? homeFolder(env)), 'surefoot.yaml'), folder: resolve(cwd, 'surefoot.yaml') };
}

/** What is given wins, then SUREFOOT_* variables, the working folder's file, the user's own file, and the defaults. */
export async function loadSettings(given: SettingsInput, around: Surroundings = {}): Promise<Settings> {
  const { cwd = '.', env = process.env } = around;
  const files = settingsFiles(around);
  let settings = apply(defaults, await fromFile(files.own));
  if (files.folder !== files.own) {
    const layer = await fromFile(files.folder);
    refuseGrants(layer, files.folder, files.own);
    settings = apply(settings, layer, files.folder);
  }
  settings = apply(apply(settings, fromEnvironment(env, cwd)), fromCaller(given, cwd));
  return checked(settings, around);
}

/** For resume: only what is given replaces what the run stored. */
export function overrideSettings(stored: Settings, given: SettingsInput, around: Surroundings = {}): Settings {
  return checked(apply(stored, fromCaller(given, around.cwd ?? '.')), around);
}

/** What the folder's file said may be harmless alone, but not beside a key or without a sandbox. */
function checked(settings: Settings, around: Surroundings): Settings {
  const { own } = settingsFiles(around);
  const roles = Object.keys(settings.roles).map((role) => modelForRole(settings, role));
  refuseRedirectedKeys([settings, ...roles], around.env ?? process.env, own);
  refuseUnconfinedCommand(settings, own);
  return settings;
}

/** A role's own settings over the run's, by the same rule as one source over another. */
export function modelForRole(settings: Settings, role: string): ModelSettings {
  const { model, baseUrl, baseUrlFrom, profile }: ModelSettings = settings.roles[role] ?? {};
  const general = { ...settings, model: settings.model ?? (model && 'local:') };
  return defined(applyModel(general, { model, baseUrl, ...profile }, baseUrlFrom));
}

/** `from` is the file's path when the layer is the working folder's. */
function apply(below: Settings, layer: Layer, from?: string): Settings {
  const { roles: _roles, testCmd, maxTime, ...rest } = layer;
  const plain = Object.entries(rest).filter(([name]) => !modelSettingNames.includes(name));
  const roles = { ...below.roles };
  for (const [id, role] of Object.entries(layer.roles ?? {}))
    roles[id] = defined(applyModel(roles[id] ?? {}, role, from));
  return defined({
    ...below,
    ...applyModel(below, layer, from),
    ...defined<Partial<Settings>>(Object.fromEntries(plain)),
    ...(maxTime && { maxTimeMs: maxTime }),
    ...(testCmd && { testCmd, testCmdFrom: from }),
    roles,
  });
}

/** An address belongs to the provider that it was given with, and a profile to its model: neither outlives them. */
function applyModel(below: ModelSettings, layer: ModelLayer, from?: string): ModelSettings {
  const { model = below.model, window, outputLimit, editFormat, strength } = layer;
  const sameModel = !below.model || below.model === model;
  const sameProvider = !below.model || providerOf(below.model) === providerOf(model);
  const server = layer.baseUrl ? { baseUrl: layer.baseUrl, baseUrlFrom: from } : sameProvider ? below : {};
  const profile = { ...(sameModel && below.profile), ...defined({ window, outputLimit, editFormat, strength }) };
  return {
    model,
    baseUrl: server.baseUrl,
    baseUrlFrom: server.baseUrlFrom,
    profile: Object.keys(profile).length > 0 ? profile : undefined,
  };
}

function defined<Value extends object>(value: Value): Value {
  return Object.fromEntries(Object.entries(value).filter(([, member]) => member !== undefined)) as Value;
}
